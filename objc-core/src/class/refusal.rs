//! Why a method could not be changed.

use super::Class;
use super::spellings::Spellings;
use crate::limits::MAX_INTERCEPTIONS;
use crate::object::header::{DETACHED_ADVICE, WRONG_THREAD_ADVICE};
use crate::types::selector::Sel;
use crate::types::signature::Signature;

/// A change to a method was refused, and nothing has changed.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MethodError {
    /// The class has a method of its own for the selector.
    #[error("{} already exists; use `replace_method` to change it", class.label(selector))]
    AlreadyDefined {
        /// The class.
        class: Class,
        /// The selector.
        selector: Sel,
    },

    /// The object has a method for the selector, of its own or from its class.
    #[error("the object already has {}; use `intercept` to change it", class.label(selector))]
    ObjectHasIt {
        /// The object's class.
        class: Class,
        /// The selector.
        selector: Sel,
    },

    /// A [`ClassBuilder`](crate::ClassBuilder) has a method for the selector already.
    #[error("the new class already has a method for `{selector}`; add each selector once")]
    AddedTwice {
        /// The selector.
        selector: Sel,
    },

    /// The class neither has nor inherits a method for the selector.
    #[error(
        "{} does not exist; {}",
        class.label(selector),
        Spellings::as_registered(*class).advice_on(*selector).unwrap_or_else(|| "add it with `add_method` first".into())
    )]
    NotFound {
        /// The class.
        class: Class,
        /// The selector.
        selector: Sel,
    },

    /// The method has [`MAX_INTERCEPTIONS`] already, on the class or on the one object.
    #[error(
        "{} has {MAX_INTERCEPTIONS} interceptions already; drop the guards of those that are done, \
         or let one closure do the work of many",
        class.label(selector)
    )]
    TooManyInterceptions {
        /// The class.
        class: Class,
        /// The selector.
        selector: Sel,
    },

    /// The class has no method of its own to remove.
    #[error("{} is not the class's own method; remove it from the class that defines it", class.label(selector))]
    NotOwn {
        /// The class.
        class: Class,
        /// The selector.
        selector: Sel,
    },

    /// The change would add, remove or move a body that belongs to a [`Patch`](crate::Patch).
    #[error(
        "{} comes from the patch `{patch}`; remove that first, or replace the method in a patch of your own",
        class.label(selector)
    )]
    Patched {
        /// The class.
        class: Class,
        /// The selector.
        selector: Sel,
        /// The name of the patch.
        patch: &'static str,
    },

    /// Two patches replace one method, and neither is stated to come after the other.
    #[error(
        "the patches `{patch}` and `{other}` both replace {}; say which wins, with `after` or `before`",
        class.label(selector)
    )]
    Unordered {
        /// The class.
        class: Class,
        /// The selector.
        selector: Sel,
        /// The patch that was to replace it.
        patch: &'static str,
        /// The one that does so already.
        other: &'static str,
    },

    /// The change was made in a `#[load]`, whose bundle another thread has just removed.
    #[error("{} was not changed, because the bundle `{bundle}` has been removed", class.label(selector))]
    BundleGone {
        /// The class.
        class: Class,
        /// The selector.
        selector: Sel,
        /// The name of the bundle.
        bundle: &'static str,
    },

    /// The selector has another signature in the class, a superclass or a subclass.
    #[error("{} is `{expected}`, but the body is `{found}`; {}", class.label(selector), signature_advice(expected, found))]
    Signature {
        /// The class that gives the selector its signature.
        class: Class,
        /// The selector.
        selector: Sel,
        /// The selector's signature there.
        expected: &'static Signature,
        /// The body's signature.
        found: &'static Signature,
    },

    /// A selector has one colon for each argument.
    #[error(
        "the selector `{selector}` does not fit a body that is `{found}`; it needs one colon for each argument"
    )]
    Colons {
        /// The selector.
        selector: Sel,
        /// The body's signature.
        found: &'static Signature,
    },

    /// The body was written for receivers of another class.
    #[error(
        "the body needs {needs} as its receiver, so it cannot be {}; write it for this class or a \
         superclass, and put class methods on the metaclass",
        class.label(selector)
    )]
    Receiver {
        /// The class that was to get the body.
        class: Class,
        /// The selector.
        selector: Sel,
        /// What the body needs, in words.
        needs: String,
    },

    /// The value is no live object.
    #[error("{DETACHED_ADVICE}")]
    Detached,

    /// The object is a local one of another thread.
    #[error("the object {WRONG_THREAD_ADVICE}")]
    WrongThread,
}

debug_as_display!(MethodError);

fn signature_advice(expected: &Signature, found: &Signature) -> String {
    match expected.hidden_difference(found) {
        Some(difference) => format!("{difference}; give the body the same types"),
        None => "give the body the same types".to_owned(),
    }
}
