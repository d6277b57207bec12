//! What the macros' expansions use. Not public API, and yet every item is sound for any caller or
//! is `unsafe`.

mod checks;

use crate::{About, ObjcClass, Protocol, ProtocolType, Source, Subclass, Visibility};

pub use core::option::Option::{None, Some};

pub use inventory;
pub use objc_core_macros::{hide_body, imp as expand_imp, sel as expand_sel, send as expand_send};

pub use self::checks::*;
pub use crate::__type_ops as type_ops;
pub use crate::change::closure::{Context, Uses, expect, imp, wrapper, wrapper_form};
pub use crate::class::descriptor::{
    Block, BlockParts, ClassDescriptor, ClassParts, Declaration, Hook, Registration, declare,
};
pub use crate::class::protocol::{Adopter, ProtocolDescriptor};
pub use crate::class::wrapper::NextCode;
pub use crate::object::cell_property::{CellReader, ReadByClone};
pub use crate::object::header::End;
pub use crate::object::heap::InstanceHook;
pub use crate::object::threading::{Shared, check_field};
pub use crate::object::traits::Conformer;
pub use crate::send::site::classify::ClassifyOwned;
pub use crate::send::site::message::Message::{To, ToNil};
pub use crate::send::site::message::{Inferred, WrittenSel};
pub use crate::send::site::receiver::{open, open_super};
pub use crate::send::site::typed::TypedMessage;
pub use crate::types::selector::Literal;
pub use crate::types::signature::{TypedSel, linked_signature, signature};
pub use crate::types::source::Visibility::{Private, Public, Restricted};
pub use crate::types::ty::{Lent, Written};
pub use crate::value::result::ResultOps;
pub use crate::value::type_ops::{Fallback, Probe, TypeOps};

/// A typed selector, spelled with no lifetime so that it takes no part in elision.
pub type StaticTypedSel = &'static TypedSel;

/// An [`About`], in fewer tokens than its literal.
pub const fn about(
    name: &'static str,
    visibility: Visibility,
    doc: &'static str,
    file: &'static str,
    line: u32,
) -> About {
    About { name, visibility, doc, source: Source { file, line } }
}

/// The descriptor of `T`'s superclass.
pub const fn superclass<T: Subclass>() -> &'static ClassDescriptor {
    T::Super::DESCRIPTOR
}

/// The protocol `P`, and the complaint about the first required method that is not `supplied`.
pub const fn adoption<P: ProtocolType + ?Sized>(
    supplied: &[&str],
) -> (Protocol, Option<&'static str>) {
    const fn same(a: &[u8], b: &[u8]) -> bool {
        let mut at = 0;
        while at < a.len() && at < b.len() && a[at] == b[at] {
            at += 1;
        }
        at == a.len() && at == b.len()
    }

    let mut rest = P::REQUIRED;
    while let [(selector, complaint), tail @ ..] = rest {
        let mut at = 0;
        while at < supplied.len() && !same(supplied[at].as_bytes(), selector.as_bytes()) {
            at += 1;
        }
        if at == supplied.len() {
            return (P::PROTOCOL, Some(complaint));
        }
        rest = tail;
    }
    (P::PROTOCOL, None)
}
