//! [`Id`]: the strong handle.
//!
//! Invariant: an `Id<T>` owns one strong count, of the kind that `T` uses, of an allocated object
//! that can be viewed as a `T`. If `T` is a local class, it is on the object's thread.
//! Its pointer has the provenance of the whole allocation. It never yields a `&mut T` or a `T`.
#![allow(unsafe_code)]

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr::NonNull;
use std::{cmp, fmt};

use super::counting::Counter;
use super::header::Object;
use super::heap;
use super::threading::SharedType;
use super::traits::{Includes, ObjcClass, ObjectType};
use super::weak::Weak;
use crate::class::Class;

/// A strong, reference-counted handle to an object of class `T` or of a subclass.
///
/// An `Id` is one word, and may cross threads unless `T` is a [local class](crate::LocalObject).
/// It compares and hashes by identity, and prints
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
pub struct Id<T: ObjectType + ?Sized> {
    object: NonNull<Object>,
    class: PhantomData<fn(&T) -> &T>,
}

// SAFETY: the counts that it uses are atomic. It lends a shared class, which is `Send + Sync`, or an
// `Object` or a protocol, whose methods check a local object's thread; and a local object is
// deallocated by its owner.
unsafe impl<T: SharedType + ?Sized> Send for Id<T> {}
// SAFETY: a reference to it allows no more than a clone does.
unsafe impl<T: SharedType + ?Sized> Sync for Id<T> {}

impl<T: ObjcClass> Id<T> {
    /// `class` is `T` or was built at run time on top of it.
    #[inline(always)]
    pub(crate) fn with_class(value: T, class: Class) -> Self {
        let (table, blueprint) = match (class.table(), class.table().blueprint) {
            (table, Some(blueprint)) if class.0.compiled.is(T::DESCRIPTOR) => (table, blueprint),
            _ => unreachable!("the class is laid out as its nearest compiled ancestor"),
        };
        // SAFETY: `T` starts with an `Object`, and the class's blueprint is that of `T`.
        let id = unsafe { Self::from_raw(heap::allocate::<T, T::Threading>(value, table)) };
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
        let object = heap::allocated(value.as_object());
        // SAFETY: the object came from a `&T`, which a strong handle stands behind and which is on
        // the object's thread if `T` is local. The new handle gets the count that is taken.
        unsafe {
            Counter::<T::Handles>::of(object).retain_from_any();
            Self::from_raw(object)
        }
    }

    /// A weak handle to the same object.
    #[doc(alias = "objc_storeWeak")]
    #[inline]
    pub fn downgrade(this: &Self) -> Weak<T> {
        // SAFETY: this handle keeps the object alive, and it is a `T` on this thread.
        unsafe { Weak::to(this.object) }
    }
}

impl<T: ObjectType + ?Sized> Id<T> {
    /// # Safety
    /// The arguments meet the module's invariant.
    #[inline(always)]
    pub(super) unsafe fn from_raw(object: NonNull<Object>) -> Self {
        Self { object, class: PhantomData }
    }

    /// # Safety
    /// The object can be viewed as a `U`, on this thread.
    #[inline]
    unsafe fn cast<U: ObjectType + ?Sized>(self) -> Id<U> {
        // SAFETY: this handle keeps the object, which is a local one of this thread if `U` is local.
        self.counter().convert(&unsafe { Counter::<U::Handles>::of(self.object) });
        // SAFETY: the count is now of the new handle's kind, and moves to it.
        unsafe { Id::from_raw(ManuallyDrop::new(self).object) }
    }

    #[inline(always)]
    pub(crate) fn object(this: &Self) -> &Object {
        // SAFETY: the strong count keeps the object alive.
        unsafe { this.object.as_ref() }
    }

    #[inline(always)]
    fn counter(&self) -> Counter<T::Handles> {
        // SAFETY: this handle keeps the object, and is on its thread if `T` is local.
        unsafe { Counter::of(self.object) }
    }

    /// The same handle, typed as a superclass or as a protocol that `T` adopts.
    #[inline]
    pub fn upcast<U: ObjectType + Includes<T> + ?Sized>(this: Self) -> Id<U> {
        // SAFETY: by `Includes`, a `T` can be viewed as a `U`, which is local only if `T` is.
        unsafe { this.cast() }
    }

    /// The same handle, typed as `U`.
    ///
    /// # Errors
    /// Gives the handle back if the object is not a `U`, or `U` is a local class and the object
    /// belongs to another thread.
    #[inline]
    pub fn downcast<U: ObjectType + ?Sized>(this: Self) -> Result<Id<U>, Self> {
        // SAFETY: `U` accepts the object.
        if U::accepts(Self::object(&this)) { Ok(unsafe { this.cast() }) } else { Err(this) }
    }

    /// How many strong handles the object has at this moment. To other threads than a local
    /// object's own, all handles that are typed with a local class count as one.
    #[doc(alias = "retainCount")]
    pub fn strong_count(this: &Self) -> usize {
        heap::strong_count(Self::object(this)) as usize
    }
}

impl<T: ObjectType + ?Sized> Deref for Id<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: this handle keeps the object alive, and it is a `T` on this thread.
        unsafe { T::view(self.object.as_ptr()) }
    }
}

impl<T: ObjectType + ?Sized> Clone for Id<T> {
    #[inline]
    fn clone(&self) -> Self {
        self.counter().retain();
        // SAFETY: the count was just taken.
        unsafe { Self::from_raw(self.object) }
    }
}

impl<T: ObjectType + ?Sized> Drop for Id<T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this handle's count is given up once, here.
        unsafe { self.counter().release() }
    }
}

/// Retains and upcasts in one step: `Id::from(&button)` where an `Id<View>` is wanted.
impl<T: ObjectType + ?Sized, U: ObjectType + Includes<T> + ?Sized> From<&Id<T>> for Id<U> {
    fn from(handle: &Id<T>) -> Self {
        Id::upcast(handle.clone())
    }
}

impl<T: ObjectType + ?Sized> AsRef<T> for Id<T> {
    fn as_ref(&self) -> &T {
        self
    }
}

impl<T: ObjectType + ?Sized, U: ObjectType + ?Sized> PartialEq<Id<U>> for Id<T> {
    #[inline]
    fn eq(&self, other: &Id<U>) -> bool {
        self.object == other.object
    }
}

impl<T: ObjectType + ?Sized> Eq for Id<T> {}

/// By address.
impl<T: ObjectType + ?Sized> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> cmp::Ordering {
        self.object.cmp(&other.object)
    }
}

impl<T: ObjectType + ?Sized> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: ObjectType + ?Sized> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.object.hash(state);
    }
}

impl<T: ObjectType + ?Sized> fmt::Pointer for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Pointer::fmt(&self.object, f)
    }
}
