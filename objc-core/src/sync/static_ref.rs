//! Two forms of `&'static T`.
//!
//! Invariant: each pointer here comes from a `&'static T`.
#![allow(unsafe_code)]

use std::ops::Deref;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

/// A reference that can be changed through a shared one.
#[repr(transparent)]
pub(crate) struct AtomicRef<T: Sync + 'static>(AtomicPtr<T>);

impl<T: Sync> AtomicRef<T> {
    #[inline]
    pub(crate) const fn new(value: &'static T) -> Self {
        Self(AtomicPtr::new(ptr::from_ref(value).cast_mut()))
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> &'static T {
        // SAFETY: the module's invariant.
        unsafe { &*self.0.load(Acquire) }
    }

    #[inline]
    pub(crate) fn set(&self, value: &'static T) {
        self.0.store(ptr::from_ref(value).cast_mut(), Release);
    }
}

/// A reference that compares by address. Being a pointer, it does not make Clippy warn users that
/// a `Sel` or a `Class` is a mutable key.
#[repr(transparent)]
pub(crate) struct Identity<T: Sync + 'static>(NonNull<T>);

// SAFETY: it stands for a `&'static T`, and `T: Sync`.
unsafe impl<T: Sync> Send for Identity<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Identity<T> {}

impl<T: Sync> UnwindSafe for Identity<T> {}
impl<T: Sync> RefUnwindSafe for Identity<T> {}

impl<T: Sync> Identity<T> {
    #[inline(always)]
    pub(crate) const fn new(value: &'static T) -> Self {
        Self(NonNull::from_ref(value))
    }

    #[inline(always)]
    pub(crate) const fn get(self) -> &'static T {
        // SAFETY: the module's invariant.
        unsafe { &*self.0.as_ptr() }
    }

    #[inline(always)]
    pub(crate) fn address(self) -> usize {
        self.0.as_ptr().addr()
    }
}

impl<T: Sync> Deref for Identity<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.get()
    }
}

impl<T: Sync> Clone for Identity<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Sync> Copy for Identity<T> {}

impl<T: Sync> PartialEq for Identity<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T: Sync> Eq for Identity<T> {}

impl<T: Sync> std::hash::Hash for Identity<T> {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.address().hash(state);
    }
}
