//! [`Imp`]: a method's body, apart from any class.

use std::fmt;
use std::sync::Arc;

use super::Class;
use super::descriptor::{Category, Declaration};
use crate::object::header::Object;
use crate::object::traits::ObjcClass;
use crate::send::chain::Closure;
use crate::types::abi::Code;
use crate::types::selector::Sel;
use crate::types::signature::{Key, Signature};

/// The body of a method: made with [`imp!`](crate::imp), or fetched from a class.
///
/// A body knows its signature and the class that it needs as its receiver. Both are checked when it
/// is installed or [called](Self::call). Clones share a closure's captures, which are dropped when
/// the last clone, installation and running call are gone.
#[doc(alias = "IMP")]
#[derive(Clone)]
pub struct Imp {
    pub(crate) signature: &'static Signature,
    pub(crate) needs: Needs,
    pub(crate) body: Body,
    pub(crate) origin: Origin,
}

/// Invariant: given a receiver that meets the imp's `needs`, a body takes the imp's `signature`.
#[derive(Clone)]
pub(crate) enum Body {
    Native(Code),
    Closure(Arc<dyn Closure>, Original),
    /// Whatever `class` has for the key's selector at the time of the call.
    Inherited {
        class: Class,
        key: &'static Key,
    },
}

/// What a closure's `original!` reaches, where the closure is not an interception.
#[derive(Clone)]
pub(crate) enum Original {
    /// The closure does not use `original!`, so it keeps nothing alive.
    Unused,
    /// The closure has not been installed yet.
    Unbound,
    Bound(Previous),
}

/// The body that another has replaced. `None` only while it is being dropped.
#[derive(Clone)]
pub(crate) struct Previous(pub(crate) Option<Arc<Imp>>);

/// Unlinks a long line of replaced bodies in a loop, where the derived drop would recurse.
impl Drop for Previous {
    fn drop(&mut self) {
        while let Some(Imp { body: Body::Closure(_, Original::Bound(mut next)), .. }) =
            self.0.take().and_then(Arc::into_inner)
        {
            self.0 = next.0.take();
        }
    }
}

/// What a body needs its receiver to be.
#[derive(Clone, Copy)]
pub(crate) enum Needs {
    Nothing,
    ClassObject,
    KindOf(Class),
}

impl Needs {
    pub(crate) fn instance_of(class: Class) -> Self {
        let is_object = std::ptr::eq(class.0.compiled, Object::DESCRIPTOR);
        let is_root = class.superclass().is_none();
        if is_object && is_root { Self::Nothing } else { Self::KindOf(class) }
    }

    /// Whether every instance of `class` will do.
    #[inline]
    pub(crate) fn are_met_by(self, class: Class) -> bool {
        match self {
            Self::Nothing => true,
            Self::ClassObject => class.is_metaclass(),
            Self::KindOf(needed) => class.is_subclass_of(needed),
        }
    }
}

impl fmt::Display for Needs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => f.write_str("any object"),
            Self::ClassObject => f.write_str("a class"),
            Self::KindOf(class) if class.is_metaclass() => write!(f, "the class `{class}`"),
            Self::KindOf(class) => write!(f, "an instance of `{class}`"),
        }
    }
}

/// Who supplied a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// One of the class's own `#[objc_methods]` blocks.
    Class,
    /// A category.
    Category(&'static Category),
    /// A call such as [`Class::add_method`].
    Runtime,
}

impl Imp {
    /// The body that was written for `declaration`, which is registered for `class`.
    pub(super) fn declared(
        declaration: &Declaration,
        class: Class,
        origin: Origin,
    ) -> Option<Self> {
        let needs =
            if class.is_metaclass() { Needs::ClassObject } else { Needs::instance_of(class) };
        let body = Body::Native(declaration.code?);
        Some(Self { signature: declaration.signature(), needs, body, origin })
    }

    /// A body that runs what `class` would inherit for `selector`, following later changes.
    pub(crate) fn inherited(
        class: Class,
        selector: Sel,
        signature: &'static Signature,
    ) -> Option<Self> {
        // Needing `class` keeps the body out of the superclass, where it would lead to itself.
        Some(Self::leading_to(class.superclass()?, selector, signature, class))
    }

    /// A body for instances of `needed` that runs what `class`, one of its ancestry, has.
    pub(crate) fn leading_to(
        class: Class,
        selector: Sel,
        signature: &'static Signature,
        needed: Class,
    ) -> Self {
        let body = Body::Inherited { class, key: selector.key(signature) };
        Self { signature, needs: Needs::KindOf(needed), body, origin: Origin::Runtime }
    }

    /// The types of the arguments and the result.
    pub fn signature(&self) -> &'static Signature {
        self.signature
    }

    /// Who supplied this body.
    pub fn origin(&self) -> Origin {
        self.origin
    }
}

impl fmt::Debug for Imp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Imp({}, for {})", self.signature, self.needs)
    }
}
