//! What the type system knows about classes.
//!
//! The macros implement these traits, and check in constants what they promise.
#![allow(unsafe_code)]

use std::ops::Deref;
use std::ptr;

use super::header::Object;
use super::id::Id;
use super::threading::Threading;
use super::weak::Weak;
use crate::class::descriptor::ClassDescriptor;

/// A struct marked with [`#[objc_class]`](macro@crate::objc_class), or a root.
///
/// # Safety
/// Do not implement this by hand. The type starts with its superclass, and so with an [`Object`],
/// and `DESCRIPTOR` describes this type alone. `Threading` is `Local` for `LocalObject` and the
/// classes below it, which are neither `Send` nor `Sync`; every other class is both.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a class",
    label = "not a class",
    note = "mark the struct with `#[objc_class]`; a class with no superclass has `base: Object`"
)]
pub unsafe trait ObjcClass: Sized + 'static {
    #[doc(hidden)]
    type Threading: Threading;

    #[doc(hidden)]
    const DESCRIPTOR: &'static ClassDescriptor;
}

/// A class that has a superclass.
///
/// # Safety
/// Do not implement this by hand. `Super` is the type of the first field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no superclass",
    note = "`super`, `Resolve` and `Forward` are for structs marked with `#[objc_class]`"
)]
pub unsafe trait Subclass: ObjcClass + Deref<Target = <Self as Subclass>::Super> {
    /// The type of the `base` field.
    type Super: ObjcClass;
}

/// Says that every `Self` is also an instance of the class `T`.
///
/// # Safety
/// Do not implement this by hand. Every object that `Self` accepts can be viewed as a `T`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not known to be a kind of `{T}`",
    note = "`Id::downcast` checks at run time"
)]
pub unsafe trait KindOf<T: ?Sized> {}

/// Says that every `T` is also a `Self`, by class or by protocol: the bound of [`Id::upcast`].
///
/// # Safety
/// Do not implement this by hand. Every object that is a `T` can be viewed as a `Self`.
#[diagnostic::on_unimplemented(
    message = "`{T}` is not known to be a kind of `{Self}`",
    note = "`Id::downcast` checks at run time"
)]
pub unsafe trait Includes<T: ?Sized> {}

// SAFETY: the contract of `KindOf`.
#[diagnostic::do_not_recommend]
unsafe impl<U: ObjcClass, T: KindOf<U> + ?Sized> Includes<T> for U {}

/// What an [`Id`] or a [`Weak`] can point to: a class, or `dyn` of a protocol.
///
/// # Safety
/// Do not implement this by hand. `view` is sound for every object that `accepts` has said yes to,
/// and for every result of `as_object`. If `Handles` is `Local`, the type is a local class, and
/// `accepts` says yes only on the object's thread.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a class",
    label = "not a class",
    note = "mark the struct with `#[objc_class]`"
)]
pub unsafe trait ObjectType: 'static {
    /// Which counts its handles use.
    #[doc(hidden)]
    type Handles: Threading;

    /// This object, with its class forgotten.
    fn as_object(&self) -> &Object;

    /// A new strong handle to this object.
    ///
    /// # Panics
    /// If the value is not inside an [`Id`].
    #[doc(alias("retain", "objc_retain"))]
    #[inline]
    #[track_caller]
    fn to_id(&self) -> Id<Self> {
        Id::retain(self)
    }

    /// A new weak handle to this object. Once deallocation has begun, the handle is dead.
    ///
    /// # Panics
    /// If the value is not inside an [`Id`].
    #[doc(alias = "objc_initWeak")]
    #[inline]
    #[track_caller]
    fn to_weak(&self) -> Weak<Self> {
        let object = super::heap::allocated(self.as_object());
        // SAFETY: the reference keeps the object alive, and shows that it is a `Self` on this thread.
        unsafe { Weak::to(object) }
    }

    /// Whether `object` is one of these.
    #[doc(hidden)]
    fn accepts(object: &Object) -> bool;

    /// # Safety
    /// `object` is one of these, lives for `'a`, and has the provenance of its whole allocation.
    #[doc(hidden)]
    unsafe fn view<'a>(object: *const Object) -> &'a Self;
}

// SAFETY: an object of class `T` or of a subclass starts with a `T`, by `ObjcClass`'s contract.
#[diagnostic::do_not_recommend]
unsafe impl<T: ObjcClass> ObjectType for T {
    #[doc(hidden)]
    type Handles = T::Threading;

    #[inline(always)]
    fn as_object(&self) -> &Object {
        // SAFETY: every class starts with an `Object`.
        unsafe { &*ptr::from_ref(self).cast() }
    }

    #[doc(hidden)]
    #[inline]
    fn accepts(object: &Object) -> bool {
        if std::any::TypeId::of::<T>() == std::any::TypeId::of::<Object>() {
            return true;
        }
        let is_kind =
            T::DESCRIPTOR.registered().is_some_and(|class| object.table().is_kind_of(class));
        // SAFETY: an instance of a local class is an allocated local object.
        is_kind && (!T::Threading::IS_LOCAL || unsafe { object.is_local_to_this_thread() })
    }

    #[doc(hidden)]
    #[inline(always)]
    unsafe fn view<'a>(object: *const Object) -> &'a Self {
        // SAFETY: the object starts with a `T`, and lives for `'a`.
        unsafe { &*object.cast() }
    }
}

/// The type behind every `Id<dyn P>`. It implements every protocol, by sending messages.
#[repr(transparent)]
pub struct Conformer(pub(crate) Object);

impl Conformer {
    /// Views any object as a conformer.
    #[inline(always)]
    pub fn new(object: &Object) -> &Self {
        // SAFETY: the type is transparent.
        unsafe { &*ptr::from_ref(object).cast() }
    }
}
