//! The plain reference counts of an object that stays on one thread, its *owner*.
//!
//! A *local handle* is one whose type keeps it on the owner. Only the owner touches these counts.
//! Every other handle uses the atomic [`Counts`], as for any object.
//!
//! 1. The local strong handles together hold one atomic strong count, their *share*, for as long as
//!    there is any.
//! 2. `weak` counts the local weak handles, plus one until the value has been dropped. Whoever
//!    brings it to zero calls [`Counts::release_value`].
//! 3. So the atomic counts do not show a local weak handle, and [`Counts::release`] may call a
//!    handle the last just as the owner upgrades one. Another thread therefore goes on to
//!    [`Counts::confirm_release`], and the owner to [`Counts::clear_strong`].

use std::cell::Cell;
use std::hint;

use super::counts::{Counts, DYING, MAX_HANDLES, too_many_handles};

pub(crate) struct LocalCounts {
    strong: Cell<u32>,
    weak: Cell<u32>,
}

impl LocalCounts {
    /// The counts of an object with one local strong handle.
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self { strong: Cell::new(1), weak: Cell::new(1) }
    }

    #[inline(always)]
    pub(crate) fn strong(&self) -> u32 {
        self.strong.get() & !DYING
    }

    /// Takes a local strong handle. The caller holds one already, or gives up an atomic one.
    #[inline(always)]
    pub(crate) fn retain(&self) {
        let count = self.strong.get();
        if count & MAX_HANDLES != 0 {
            too_many_handles();
        }
        self.strong.set(count + 1);
    }

    /// Takes a local strong handle. The caller holds a strong handle of either kind.
    #[inline(always)]
    pub(crate) fn retain_from_any(&self, atomic: &Counts) {
        if self.strong() == 0 {
            hint::cold_path();
            atomic.retain();
        }
        self.retain();
    }

    /// Takes a local strong handle, unless the last strong handle of either kind has gone.
    #[inline(always)]
    pub(crate) fn try_retain(&self, atomic: &Counts) -> bool {
        let count = self.strong.get();
        if !(1..MAX_HANDLES).contains(&count) {
            return self.try_retain_first(atomic);
        }
        self.strong.set(count + 1);
        true
    }

    #[cold]
    fn try_retain_first(&self, atomic: &Counts) -> bool {
        if self.strong.get() == MAX_HANDLES {
            too_many_handles();
        }
        let is_alive = self.strong.get() == 0 && atomic.try_retain();
        if is_alive {
            self.strong.set(1);
        }
        is_alive
    }

    /// Gives up a local strong handle. If it was the last, the caller now holds the share.
    #[inline(always)]
    pub(crate) fn release(&self) -> bool {
        self.strong.update(|count| count - 1);
        self.strong() == 0
    }

    /// Turns a local strong handle into an atomic one.
    #[inline]
    pub(crate) fn make_atomic(&self, atomic: &Counts) {
        if self.strong() > 1 {
            atomic.retain();
        }
        self.release();
    }

    /// Turns an atomic strong handle into a local one.
    #[inline]
    pub(crate) fn make_local(&self, atomic: &Counts) {
        self.retain();
        if self.strong() > 1 {
            // It is not the last, since the share is held too.
            atomic.release();
        }
    }

    /// Keeps [`try_retain`](Self::try_retain) failing, whatever handles are made from now on.
    pub(crate) fn begin_dying(&self) {
        self.strong.set(DYING);
    }

    #[inline(always)]
    pub(crate) fn retain_weak(&self) {
        if self.weak.get() > MAX_HANDLES {
            too_many_handles();
        }
        self.weak.update(|count| count + 1);
    }

    /// Gives up a local weak handle, or the value's count, and says whether it was the last.
    #[inline(always)]
    pub(crate) fn release_weak(&self) -> bool {
        self.weak.update(|count| count - 1);
        self.weak.get() == 0
    }
}
