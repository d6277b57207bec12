//! [`Weak`]: the handle that does not keep its object alive.
//!
//! Invariant: a `Weak<T>` is empty, or owns one weak count of an object that can be viewed as a `T`
//! while it lives. It reads nothing but the counts until it has taken a strong one.
#![allow(unsafe_code)]

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ptr::NonNull;

use super::header::{self, Object};
use super::heap;
use super::id::Id;
use super::traits::ObjectType;

/// A handle that reads as nil from the moment that its object starts to deallocate.
///
/// Make one with [`Id::downgrade`] or [`to_weak`](ObjectType::to_weak). It compares and hashes by
/// identity, dead or alive.
#[doc(alias = "__weak")]
pub struct Weak<T: ?Sized> {
    object: Option<NonNull<Object>>,
    class: PhantomData<fn(&T) -> &T>,
}

// SAFETY: every class is `Send + Sync`, and the counts are atomic.
unsafe impl<T: ?Sized> Send for Weak<T> {}
// SAFETY: as above.
unsafe impl<T: ?Sized> Sync for Weak<T> {}

impl<T: ?Sized> Weak<T> {
    /// A handle to nothing.
    pub const fn new() -> Self {
        Self { object: None, class: PhantomData }
    }

    #[inline]
    #[track_caller]
    pub(super) fn to(value: &T) -> Self
    where
        T: ObjectType,
    {
        let object = value.as_object();
        let Some(counts) = heap::counts_of(object) else { header::detached() };
        counts.retain_weak();
        let object = heap::whole(object);
        Self { object: NonNull::new(object.cast_mut()), class: PhantomData }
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
        unsafe { heap::counts(object.as_ptr()).try_retain().then(|| Id::from_raw(object)) }
    }
}

impl<T: ?Sized> Default for Weak<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: ?Sized> Clone for Weak<T> {
    #[inline]
    fn clone(&self) -> Self {
        if let Some(object) = self.object {
            // SAFETY: this handle's weak count keeps the memory.
            unsafe { heap::counts(object.as_ptr()) }.retain_weak();
        }
        Self { object: self.object, class: PhantomData }
    }
}

impl<T: ?Sized> Drop for Weak<T> {
    #[inline]
    fn drop(&mut self) {
        if let Some(object) = self.object {
            // SAFETY: this handle's count is given up once, here.
            unsafe { heap::release_weak(object) };
        }
    }
}

impl<T: ?Sized> PartialEq for Weak<T> {
    fn eq(&self, other: &Self) -> bool {
        self.object == other.object
    }
}

impl<T: ?Sized> Eq for Weak<T> {}

impl<T: ?Sized> Hash for Weak<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.object.hash(state);
    }
}

/// Does not follow the handle, so that a child's `Debug` does not print its parent.
impl<T: ?Sized> fmt::Debug for Weak<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(Weak)")
    }
}
