//! The two root classes.
#![allow(unsafe_code)]

use std::ops::Deref;

use super::descriptor::construct;
use super::descriptor::{ClassDescriptor, ClassParts, Registration};
use crate::object::header::Object;
use crate::object::traits::{KindOf, ObjcClass};
use crate::types::source::{About, Source, Visibility};

/// The root class for objects that stand in for others.
///
/// It has [`Object`]'s layout and almost none of its methods, so nearly every message reaches its
/// [`Forward`](crate::Forward) hooks: `is_kind_of`, `is_member_of`, `responds_to` and
/// `conforms_to` too, and whatever a category adds to `Object`. It answers `description` and
/// `is_proxy` itself, and [`class`](Object::class), identity and downcasts are never messages.
///
/// ```
/// use objc_core::prelude::*;
///
/// #[objc_class]
/// #[derive(Default)]
/// struct Dog { base: Object }
///
/// #[objc_class]
/// struct Double { base: Proxy, real: Id<Dog> }
///
/// impl Forward for Double {
///     fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
///         invocation.forward_to(&self.real);
///     }
/// }
///
/// let double = Id::new(Double { base: Proxy::new(), real: Id::default() });
/// assert!(double.is_kind_of(Class::of::<Dog>()) && double.is_proxy());
/// ```
#[doc(alias = "NSProxy")]
#[derive(Clone, Debug, Default)]
#[repr(C)]
pub struct Proxy {
    base: Object,
}

impl Proxy {
    /// The `base` of a proxy that is not an object yet.
    pub const fn new() -> Self {
        Self { base: Object::new() }
    }
}

impl Deref for Proxy {
    type Target = Object;

    #[inline(always)]
    fn deref(&self) -> &Object {
        &self.base
    }
}

macro_rules! root {
    ($root:ident, $doc:literal) => {
        const _: () = {
            const PARTS: ClassParts = ClassParts {
                about: About {
                    name: stringify!($root),
                    visibility: Visibility::Public,
                    doc: $doc,
                    source: Source { file: file!(), line: line!() },
                },
                path: concat!("objc_core::", stringify!($root)),
                superclass: None,
                after: &[],
                fields: &[],
                has_drop: false,
                constructor: Some(construct::<$root>),
                hooks: [None, None],
            };
            // SAFETY: a root has nothing but its header.
            static CLASS: ClassDescriptor = unsafe { ClassDescriptor::new::<$root>(PARTS) };
            // SAFETY: the type is an `Object`, or is `repr(C)` and starts with one.
            #[diagnostic::do_not_recommend]
            unsafe impl ObjcClass for $root {
                const DESCRIPTOR: &'static ClassDescriptor = &CLASS;
            }
            // SAFETY: as above.
            #[diagnostic::do_not_recommend]
            unsafe impl KindOf<Object> for $root {}
            inventory::submit!(Registration::Class(&CLASS));
        };
    };
}

root!(Object, "The root class.");
root!(Proxy, "The root class for objects that stand in for others.");

// SAFETY: every type is a kind of itself.
unsafe impl KindOf<Proxy> for Proxy {}
