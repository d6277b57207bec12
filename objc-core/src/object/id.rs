//! [`Id`]: the strong handle.
//!
//! Invariant: an `Id<T>` owns one strong count of an allocated object that can be viewed as a `T`,
//! and its pointer has the provenance of the whole allocation. It never yields a `&mut T` or a `T`.
#![allow(unsafe_code)]

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr::NonNull;
use std::{cmp, fmt};

use super::header::{self, Object};
use super::heap;
use super::traits::{Includes, ObjcClass, ObjectType};
use super::weak::Weak;
use crate::class::Class;
use crate::sync::counts::Counts;

/// A strong, reference-counted handle to an object of class `T` or of a subclass.
///
/// An `Id` is one word and may cross threads. It compares and hashes by identity, and prints
/// through the object's [`description`](Object::description). As with `Arc`, its own functions are
/// written `Id::downgrade(&dog)`, so that they never hide a message.
///
/// Dropping the last handle deallocates the object there and then. Only inside 64 nested
/// deallocations does it wait until the innermost ends, so that a long list needs little stack.
///
/// ```
/// use objc_core::prelude::*;
///
/// #[objc_class]
/// #[derive(Default)]
/// struct Dog { base: Object }
///
/// let dog = Id::new(Dog::default());
/// let any: Id<Object> = Id::upcast(dog.clone());
/// assert_eq!(any, dog);
/// assert!(Id::downcast::<Dog>(any).is_ok());
/// ```
#[doc(alias("Retained", "__strong"))]
#[repr(transparent)]
pub struct Id<T: ?Sized> {
    object: NonNull<Object>,
    class: PhantomData<fn(&T) -> &T>,
}

// SAFETY: every class is `Send + Sync`, and the counts are atomic.
unsafe impl<T: ?Sized> Send for Id<T> {}
// SAFETY: as above.
unsafe impl<T: ?Sized> Sync for Id<T> {}

impl<T: ObjcClass> Id<T> {
    /// Makes `value` an object, and runs its `#[init]` hooks, superclass first.
    ///
    /// # Panics
    /// As [`Class::of`] does: this counts as a first message to the class.
    #[doc(alias("alloc", "class_createInstance"))]
    #[inline]
    #[track_caller]
    pub fn new(value: T) -> Self {
        Self::with_class(value, Class::of::<T>())
    }

    /// `class` is `T` or was built at run time on top of it.
    #[inline(always)]
    pub(crate) fn with_class(value: T, class: Class) -> Self {
        let (isa, blueprint) = match (class.isa(), class.isa().blueprint) {
            (isa, Some(blueprint)) if class.0.compiled.is(T::DESCRIPTOR) => (isa, blueprint),
            _ => unreachable!("the class is laid out as its nearest compiled ancestor"),
        };
        // SAFETY: `T` starts with an `Object`, and the class's blueprint is that of `T`.
        let id = unsafe { Self::from_raw(heap::allocate(value, isa)) };
        for hook in &blueprint.latest().init {
            // SAFETY: the hook is for `T` or a superclass.
            unsafe { hook.run(id.object.as_ptr()) };
        }
        id
    }
}

impl<T: ObjectType + ?Sized> Id<T> {
    #[inline]
    #[track_caller]
    pub(super) fn retain(value: &T) -> Self {
        let object = value.as_object();
        let Some(counts) = heap::counts_of(object) else { header::detached() };
        counts.retain();
        // SAFETY: the count was just taken, and the object came from a `&T`.
        unsafe { Self::from_raw(NonNull::new_unchecked(heap::whole(object).cast_mut())) }
    }

    /// A weak handle to the same object.
    #[doc(alias = "objc_storeWeak")]
    pub fn downgrade(this: &Self) -> Weak<T> {
        Weak::to(this)
    }
}

impl<T: ?Sized> Id<T> {
    /// # Safety
    /// The arguments meet the module's invariant.
    #[inline(always)]
    pub(super) unsafe fn from_raw(object: NonNull<Object>) -> Self {
        Self { object, class: PhantomData }
    }

    /// # Safety
    /// The object can be viewed as a `U`.
    #[inline]
    unsafe fn cast<U: ?Sized>(self) -> Id<U> {
        // SAFETY: the count moves to the new handle.
        unsafe { Id::from_raw(ManuallyDrop::new(self).object) }
    }

    #[inline(always)]
    pub(crate) fn object(this: &Self) -> &Object {
        // SAFETY: the strong count keeps the object alive.
        unsafe { this.object.as_ref() }
    }

    #[inline(always)]
    fn counts(&self) -> &Counts {
        // SAFETY: the strong count keeps the allocation alive.
        unsafe { heap::counts(self.object.as_ptr()) }
    }

    /// The same handle, typed as a superclass or as a protocol that `T` adopts.
    #[inline]
    pub fn upcast<U: Includes<T> + ?Sized>(this: Self) -> Id<U> {
        // SAFETY: the contract of `Includes`.
        unsafe { this.cast() }
    }

    /// The same handle, typed as `U`.
    ///
    /// # Errors
    /// Gives the handle back if the object is not a `U`.
    #[inline]
    pub fn downcast<U: ObjectType + ?Sized>(this: Self) -> Result<Id<U>, Self> {
        // SAFETY: `U` accepts the object.
        if U::accepts(Self::object(&this)) { Ok(unsafe { this.cast() }) } else { Err(this) }
    }

    /// How many strong handles the object has at this moment.
    #[doc(alias = "retainCount")]
    pub fn strong_count(this: &Self) -> usize {
        this.counts().strong() as usize
    }
}

impl<T: ObjectType + ?Sized> Deref for Id<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the module's invariant.
        unsafe { T::view(self.object.as_ptr()) }
    }
}

impl<T: ?Sized> Clone for Id<T> {
    #[inline]
    fn clone(&self) -> Self {
        self.counts().retain();
        // SAFETY: the count was just taken.
        unsafe { Self::from_raw(self.object) }
    }
}

impl<T: ?Sized> Drop for Id<T> {
    #[inline]
    fn drop(&mut self) {
        if self.counts().release() {
            // SAFETY: that was the last strong handle.
            unsafe { heap::destroy(self.object) }
        }
    }
}

impl<T: ObjcClass + Default> Default for Id<T> {
    #[track_caller]
    fn default() -> Self {
        Self::new(T::default())
    }
}

/// Retains and upcasts in one step: `Id::from(&button)` where an `Id<View>` is wanted.
impl<T: ?Sized, U: Includes<T> + ?Sized> From<&Id<T>> for Id<U> {
    fn from(handle: &Id<T>) -> Self {
        Id::upcast(handle.clone())
    }
}

impl<T: ObjectType + ?Sized> AsRef<T> for Id<T> {
    fn as_ref(&self) -> &T {
        self
    }
}

impl<T: ?Sized, U: ?Sized> PartialEq<Id<U>> for Id<T> {
    #[inline]
    fn eq(&self, other: &Id<U>) -> bool {
        self.object == other.object
    }
}

impl<T: ?Sized> Eq for Id<T> {}

/// By address.
impl<T: ?Sized> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> cmp::Ordering {
        self.object.cmp(&other.object)
    }
}

impl<T: ?Sized> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: ?Sized> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.object.hash(state);
    }
}

impl<T: ?Sized> fmt::Pointer for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Pointer::fmt(&self.object, f)
    }
}
