//! What the macros' expansions use. Not public API, and yet every item is sound for any caller or
//! is `unsafe`.

pub use inventory;
pub use objc_core_macros::{imp as expand_imp, sel as expand_sel, send as expand_send};

pub use crate::__abilities as abilities;
pub use crate::change::closure::{Context, Uses, class_receiver, expect, imp};
pub use crate::class::descriptor::{
    Block, BlockParts, ClassDescriptor, ClassParts, Hook, InstanceHook, Registration,
};
pub use crate::object::header::End;
pub use crate::object::traits::check_field;
pub use crate::protocol::{Adopter, Conformer, ProtocolDescriptor, in_protocol, require};
pub use crate::send::message::{
    ClassifyOwned, Entry, Known, Name, Named, NotInherited, Unknown, Untyped, fixed, inherited,
    spelled,
};
pub use crate::send::receiver::{Opened, open, open_super, slot};
pub use crate::types::selector::Literal;
pub use crate::types::signature::{Key, linked_signature, signature};
pub use crate::types::ty::Written;
pub use crate::value::abilities::{Abilities, Fallback, Probe};

/// A key, spelled with no lifetime so that it takes no part in elision.
pub type StaticKey = &'static Key;
