//! What making and dropping a handle does to an object's counts.
//!
//! A handle's type decides which counts it uses, so each function here compiles to one of two bodies.
//! A handle typed with a local class uses the [plain counts](crate::sync::local_counts), with no
//! check: its type keeps it on the object's thread. Any other uses the atomic ones.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ptr::NonNull;

use super::header::Object;
use super::heap;
use super::threading::Threading;
use crate::sync::counts::Counts;
use crate::sync::local_counts::LocalCounts;

/// The counts of one object, as handles with the threading `K` use them.
pub(super) struct Counter<K> {
    object: NonNull<Object>,
    threading: PhantomData<K>,
}

impl<K: Threading> Counter<K> {
    /// # Safety
    /// `object` has the provenance of its allocation, which a handle keeps for as long as the result
    /// is used. If `K` is local, so is the object, and this is its thread.
    #[inline(always)]
    pub(super) unsafe fn of(object: NonNull<Object>) -> Self {
        Self { object, threading: PhantomData }
    }

    #[inline(always)]
    fn atomic(&self) -> &Counts {
        // SAFETY: a handle keeps the allocation.
        unsafe { heap::counts(self.object.as_ptr()) }
    }

    #[inline(always)]
    fn local(&self) -> Option<&LocalCounts> {
        // SAFETY: a handle keeps the allocation, and as `K` is local, it is a local one of this thread.
        if K::IS_LOCAL { Some(unsafe { heap::local_counts(self.object.as_ptr()) }) } else { None }
    }

    /// Takes a strong count, for the holder of one of this kind.
    #[inline(always)]
    pub(super) fn retain(&self) {
        match self.local() {
            Some(local) => local.retain(),
            None => self.atomic().retain(),
        }
    }

    /// Takes a strong count, for the holder of one of either kind.
    #[inline(always)]
    pub(super) fn retain_from_any(&self) {
        match self.local() {
            Some(local) => local.retain_from_any(self.atomic()),
            None => self.atomic().retain(),
        }
    }

    /// Takes a strong count, unless the object has begun to deallocate.
    #[inline(always)]
    pub(super) fn try_retain(&self) -> bool {
        match self.local() {
            Some(local) => local.try_retain(self.atomic()),
            None => self.atomic().try_retain(),
        }
    }

    #[inline(always)]
    pub(super) fn retain_weak(&self) {
        match self.local() {
            Some(local) => local.retain_weak(),
            None => self.atomic().retain_weak(),
        }
    }

    /// Turns the caller's strong count into one of the kind that `new`, for the same object, uses.
    #[inline(always)]
    pub(super) fn convert<N: Threading>(&self, new: &Counter<N>) {
        match (self.local(), new.local()) {
            (Some(local), None) => local.make_atomic(self.atomic()),
            (None, Some(local)) => local.make_local(self.atomic()),
            _ => {}
        }
    }

    /// # Safety
    /// The caller gives up a strong count of this kind.
    #[inline(always)]
    pub(super) unsafe fn release(self) {
        match self.local() {
            // SAFETY: the last local handle has left us the share, on the object's thread.
            Some(local) if local.release() => unsafe { heap::release_share(self.object) },
            // SAFETY: that was the last strong handle.
            None if self.atomic().release() => unsafe { heap::destroy(self.object) },
            _ => {}
        }
    }

    /// # Safety
    /// The caller gives up a weak count of this kind.
    #[inline(always)]
    pub(super) unsafe fn release_weak(self) {
        let is_last = match self.local() {
            Some(local) => local.release_weak() && self.atomic().release_value(),
            None => self.atomic().release_weak(),
        };
        if is_last {
            // SAFETY: the value has been dropped, and no handle of any kind is left.
            unsafe { heap::free_remains(self.object) };
        }
    }
}
