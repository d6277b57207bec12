//! [`Imp`]: a method's body, apart from any class.

use std::fmt;
use std::marker::PhantomData;

use super::Class;
use super::chain::{Body, ChainNode};
use super::descriptor::{Category, Declaration};
use crate::object::header::Object;
use crate::object::threading::{Shared, Threading};
use crate::object::traits::ObjcClass;
use crate::types::abi::Code;
use crate::types::selector::Sel;
use crate::types::signature::Signature;

/// The body of a method: made with [`imp!`](crate::imp), or fetched from a class.
///
/// A body knows its signature and the class that it needs as its receiver. Both are checked when it
/// is installed or [called](Self::call). Clones share a closure's captures, which are dropped when
/// the last clone, installation and running call are gone.
///
/// An `Imp<Local>` may capture what is not `Send` or `Sync`, and stays on its thread. `imp!` makes one
/// where it is passed to [`LocalObject::intercept`](crate::LocalObject::intercept) or
/// [`Class::intercept_on_this_thread`].
#[doc(alias = "IMP")]
pub struct Imp<K: Threading = Shared> {
    pub(crate) signature: &'static Signature,
    pub(crate) needs: Needs,
    /// Takes `signature`, given a receiver that meets `needs`.
    pub(crate) node: ChainNode,
    /// A closure with no `original!` keeps nothing alive that it has replaced.
    pub(crate) uses_original: bool,
    pub(crate) origin: Origin,
    pub(crate) threading: PhantomData<K>,
}

impl<K: Threading> Imp<K> {
    /// The same body with another threading. One that was local must then be installed only where
    /// this thread alone runs it.
    #[inline]
    pub(crate) fn retyped<N: Threading>(self) -> Imp<N> {
        let Self { signature, needs, node, uses_original, origin, .. } = self;
        Imp { signature, needs, node, uses_original, origin, threading: PhantomData }
    }
}

impl<K: Threading> Clone for Imp<K> {
    #[inline]
    fn clone(&self) -> Self {
        Self { node: self.node.clone(), ..*self }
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
    #[inline]
    pub(crate) fn new(signature: &'static Signature, needs: Needs, body: Body) -> Self {
        Self {
            signature,
            needs,
            node: ChainNode::new(body),
            uses_original: false,
            origin: Origin::Runtime,
            threading: PhantomData,
        }
    }

    /// The body that was written for `declaration`, which is registered for `class`.
    pub(crate) fn declared(
        declaration: &Declaration,
        class: Class,
        origin: Origin,
    ) -> Option<Self> {
        // In its superclass, a class method that sends to `super` would send to itself.
        let takes_any_class = class.is_metaclass() && !declaration.sends_to_super();
        let needs = if takes_any_class { Needs::ClassObject } else { Needs::instance_of(class) };
        Some(Self {
            origin,
            ..Self::new(declaration.signature(), needs, Body::Native(declaration.code?))
        })
    }

    /// A body that runs what `class` would inherit for `selector`, following later changes.
    pub(crate) fn inherited(
        class: Class,
        selector: Sel,
        signature: &'static Signature,
    ) -> Option<Self> {
        let body = Body::LookUp(class.superclass()?, selector.typed(signature));
        // Needing `class` keeps the body out of the superclass, where it would lead to itself.
        Some(Self::new(signature, Needs::KindOf(class), body))
    }

    /// The code, unless this is a closure, belongs to a patch or leads to another method.
    #[inline]
    pub(crate) fn plain_code(&self) -> Option<Code> {
        self.node.plain_code()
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

impl<K: Threading> fmt::Debug for Imp<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Imp({}, for {})", self.signature, self.needs)
    }
}
