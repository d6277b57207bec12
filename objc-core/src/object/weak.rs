//! [`Weak`]: the handle that does not keep its object alive.
//!
//! Invariant: a `Weak<T>` is empty, or owns one weak count of an object that can be viewed as a `T`
//! while it lives. It reads nothing but the counts until it has taken a strong one. The count is of the
//! kind that `T` uses, and if `T` is a local class, the handle is on the object's thread.
#![allow(unsafe_code)]

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ptr::NonNull;

use super::counting::Counter;
use super::header::Object;
use super::heap;
use super::id::Id;
use super::threading::SharedType;
use super::traits::ObjectType;

/// A handle that reads as nil from the moment that its object starts to deallocate.
///
/// Make one with [`Id::downgrade`] or [`to_weak`](ObjectType::to_weak). It compares and hashes by
/// identity, dead or alive.
#[doc(alias = "__weak")]
pub struct Weak<T: ObjectType + ?Sized> {
    object: Option<NonNull<Object>>,
    class: PhantomData<fn(&T) -> &T>,
}

// SAFETY: the counts that it uses are atomic. It lends a shared class, which is `Send + Sync`, or an
// `Object` or a protocol, whose methods check a local object's thread; and a local object is
// deallocated by its owner.
unsafe impl<T: SharedType + ?Sized> Send for Weak<T> {}
// SAFETY: a reference to it allows no more than a clone does.
unsafe impl<T: SharedType + ?Sized> Sync for Weak<T> {}

impl<T: ObjectType + ?Sized> Weak<T> {
    /// A handle to nothing.
    pub const fn new() -> Self {
        Self { object: None, class: PhantomData }
    }

    /// # Safety
    /// A handle keeps the memory of `object`, which is a `T` on this thread for as long as it lives.
    #[inline(always)]
    pub(super) unsafe fn to(object: NonNull<Object>) -> Self {
        // SAFETY: a handle keeps the memory, and the object is of this thread if `T` is local.
        unsafe { Counter::<T::Handles>::of(object) }.retain_weak();
        Self { object: Some(object), class: PhantomData }
    }

    /// Whether this is a handle to `object`, and that has not begun to deallocate.
    #[inline]
    pub fn points_to(&self, object: &Object) -> bool {
        self.object == Some(NonNull::from(object))
            && heap::counts_of(object).is_some_and(|counts| counts.is_alive())
    }

    /// A strong handle to the object, if it is still alive.
    #[doc(alias = "objc_loadWeakRetained")]
    #[inline]
    pub fn upgrade(&self) -> Option<Id<T>> {
        let object = self.object?;
        // SAFETY: the weak count keeps the memory, and the `Id` gets the count just taken.
        unsafe { Counter::<T::Handles>::of(object).try_retain().then(|| Id::from_raw(object)) }
    }
}

impl<T: ObjectType + ?Sized> Default for Weak<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: ObjectType + ?Sized> Clone for Weak<T> {
    #[inline]
    fn clone(&self) -> Self {
        // SAFETY: this handle keeps the memory, and has the same type.
        self.object.map_or(Self::new(), |object| unsafe { Self::to(object) })
    }
}

impl<T: ObjectType + ?Sized> Drop for Weak<T> {
    #[inline]
    fn drop(&mut self) {
        if let Some(object) = self.object {
            // SAFETY: this handle's count is given up once, here.
            unsafe { Counter::<T::Handles>::of(object).release_weak() };
        }
    }
}

impl<T: ObjectType + ?Sized> PartialEq for Weak<T> {
    fn eq(&self, other: &Self) -> bool {
        self.object == other.object
    }
}

impl<T: ObjectType + ?Sized> Eq for Weak<T> {}

impl<T: ObjectType + ?Sized> Hash for Weak<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.object.hash(state);
    }
}

/// Does not follow the handle, so that a child's `Debug` does not print its parent.
impl<T: ObjectType + ?Sized> fmt::Debug for Weak<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(Weak)")
    }
}
