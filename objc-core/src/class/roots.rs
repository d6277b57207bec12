//! The classes that the runtime defines: the two roots, and `LocalObject`.
#![allow(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use super::descriptor::construct;
use super::descriptor::{ClassDescriptor, ClassParts, Registration};
use crate::object::header::Object;
use crate::object::threading::{Local, Shared};
use crate::object::traits::{KindOf, ObjcClass, Subclass};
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

/// The `base` of classes whose objects stay on the thread that made them. A subclass of [`Object`].
///
/// The fields of such a *local class* need not be `Send` or `Sync`, and handles typed with it take no
/// atomic operation. The compiler keeps those handles, and references, on the thread.
///
/// An `Id<Object>`, an `Id<dyn Protocol>` or a [`Value`](crate::Value) can still take a local object
/// to another thread. There it can be compared, cloned and dropped, but a downcast gives nothing. It
/// is always [deallocated on its own thread](crate::drop_handed_over).
///
/// ```
/// use std::cell::{Cell, RefCell};
/// use objc_core::prelude::*;
///
/// #[objc_class]
/// #[derive(Default)]
/// struct View {
///     base: LocalObject,
///     #[property] width: Cell<f64>,
///     #[property] parent: RefCell<Weak<View>>,
///     on_click: RefCell<Option<Box<dyn FnMut()>>>,
/// }
///
/// let (window, button) = (Id::new(View::default()), Id::new(View::default()));
/// button.set_parent(Some(window.clone()));
/// assert_eq!(button.parent(), Some(window));
/// ```
#[derive(Clone, Default)]
#[repr(C)]
pub struct LocalObject {
    base: Object,
    this_thread_only: PhantomData<*const ()>,
}

impl LocalObject {
    /// The `base` of a value that is not an object yet.
    #[inline]
    pub const fn new() -> Self {
        Self { base: Object::new(), this_thread_only: PhantomData }
    }
}

impl Deref for LocalObject {
    type Target = Object;

    #[inline(always)]
    fn deref(&self) -> &Object {
        &self.base
    }
}

impl fmt::Debug for LocalObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("LocalObject")
    }
}

macro_rules! root {
    ($root:ident, $threading:ty, $superclass:expr, $doc:literal) => {
        const _: () = {
            const PARTS: ClassParts = ClassParts {
                about: About {
                    name: stringify!($root),
                    visibility: Visibility::Public,
                    doc: $doc,
                    source: Source { file: file!(), line: line!() },
                },
                path: concat!("objc_core::", stringify!($root)),
                superclass: $superclass,
                after: &[],
                fields: &[],
                has_drop: false,
                constructor: Some(construct::<$root>),
                hooks: [None, None],
            };
            // SAFETY: a root has nothing but its header.
            static CLASS: ClassDescriptor = unsafe { ClassDescriptor::new::<$root>(PARTS) };
            // SAFETY: the type is an `Object`, or is `repr(C)` and starts with one. Only
            // `LocalObject` is local, and only it is neither `Send` nor `Sync`.
            #[diagnostic::do_not_recommend]
            unsafe impl ObjcClass for $root {
                type Threading = $threading;
                const DESCRIPTOR: &'static ClassDescriptor = &CLASS;
            }
            // SAFETY: the type starts with an `Object`.
            #[diagnostic::do_not_recommend]
            unsafe impl KindOf<Object> for $root {}
            inventory::submit!(Registration::Class(&CLASS));
        };
    };
}

root!(Object, Shared, None, "The root class.");
root!(LocalObject, Local, Some(Object::DESCRIPTOR), "The base of classes that stay on one thread.");
root!(Proxy, Shared, None, "The root class for objects that stand in for others.");

// SAFETY: every type is a kind of itself.
unsafe impl KindOf<Proxy> for Proxy {}
// SAFETY: every type is a kind of itself.
unsafe impl KindOf<LocalObject> for LocalObject {}

// SAFETY: its first field is an `Object`.
#[diagnostic::do_not_recommend]
unsafe impl Subclass for LocalObject {
    type Super = Object;
}
