//! What the macros' expansions use. Not public API, and yet every item is sound for any caller or
//! is `unsafe`.

use crate::{About, ObjcClass, Protocol, ProtocolType, Source, Subclass, Visibility};

pub use core::option::Option::{None, Some};

pub use inventory;
pub use objc_core_macros::{imp as expand_imp, sel as expand_sel, send as expand_send};

pub use crate::__abilities as abilities;
pub use crate::change::closure::{Context, Uses, class_receiver, expect, imp};
pub use crate::class::descriptor::{
    Block, BlockParts, ClassDescriptor, ClassParts, Declaration, Hook, Registration,
};
pub use crate::class::protocol::{Adopter, ProtocolDescriptor};
pub use crate::object::header::End;
pub use crate::object::heap::InstanceHook;
pub use crate::object::traits::{Conformer, check_field};
pub use crate::send::entry::Entry;
pub use crate::send::message::{ClassifyOwned, Inferred, Site};
pub use crate::send::receiver::{open, open_super};
pub use crate::types::selector::Literal;
pub use crate::types::signature::{TypedSel, linked_signature, signature};
pub use crate::types::source::Visibility::{Private, Public, Restricted};
pub use crate::types::ty::{Lent, Written};
pub use crate::value::abilities::{Abilities, Fallback, Probe};
pub use crate::value::result::ResultOps;

/// A key, spelled with no lifetime so that it takes no part in elision.
pub type StaticKey = &'static TypedSel;

/// Refuses an untyped send whose first keyword is the name of a typed method.
#[diagnostic::on_unimplemented(
    message = "the receiver's class has a method of this name, but with other arguments or labels",
    label = "not the method's selector",
    note = "label each argument after the first with its parameter's name",
    note = "if this is another message, write its signature after the arguments: `; fn(..) -> _`"
)]
pub trait Spelled {}

#[diagnostic::do_not_recommend]
impl<F, R> Spelled for Entry<'_, F, R> {}

/// What `#[overrides]` asks for where no superclass declares the message. Nothing implements it.
#[diagnostic::on_unimplemented(
    message = "this method is marked `#[overrides]`, but no inherited method has its selector",
    label = "overrides nothing",
    note = "check the name and the parameter names, and import the category that declares it"
)]
pub trait Inherited {}

/// What an adoption asks for where its protocol lacks the message. Nothing implements it.
#[diagnostic::on_unimplemented(
    message = "the protocol has no method with this selector",
    label = "not in the protocol",
    note = "use the protocol's name and parameter names, or move the method to another block"
)]
pub trait InProtocol {}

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

/// Compiles only if what `F` returns is a valid type for a receiver as short-lived as this one.
pub fn returns_for_any_receiver<'r, F: Fn(&'r ()) -> R, R>(_: &'r ()) {}

/// Returns `value`, and so makes each inferred lifetime in its type `'static`, as it is in the
/// signature that the macro derives from the same tokens.
#[inline(always)]
pub fn fixed<T: 'static>(value: T) -> T {
    value
}
