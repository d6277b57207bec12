//! An object's atomic reference counts.
//!
//! 1. The low bits of `strong` count the strong handles. Only the holder of one may call
//!    [`Counts::retain`]; others must use [`Counts::try_retain`].
//! 2. Whoever brings that count to zero owns the object. It may call [`Counts::begin_dying`] to
//!    lend the object out once more: `try_retain` keeps failing from then on.
//! 3. `weak` is zero until the first weak handle is made. From then on it counts the weak handles,
//!    plus one until the value has been dropped. Whoever brings it back to zero frees the memory.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::primitives::AtomicU32;

/// The most handles of one kind. Far enough below `DYING` that racing threads cannot count from one
/// to the other.
pub(crate) const MAX_HANDLES: u32 = 1 << 30;
pub(super) const DYING: u32 = 1 << 31;

#[repr(C)]
pub(crate) struct Counts {
    pub(super) strong: AtomicU32,
    pub(super) weak: AtomicU32,
}

impl Counts {
    /// The counts of an object with one strong handle.
    #[inline]
    pub(crate) fn new() -> Self {
        Self { strong: AtomicU32::new(1), weak: AtomicU32::new(0) }
    }

    #[inline]
    pub(crate) fn retain(&self) {
        if self.strong.fetch_add(1, Relaxed) & MAX_HANDLES != 0 {
            undo_and_panic(&self.strong);
        }
    }

    /// Takes a strong handle, unless the last one has gone.
    #[inline]
    pub(crate) fn try_retain(&self) -> bool {
        let add = |count| (1..MAX_HANDLES).contains(&count).then(|| count + 1);
        match self.strong.try_update(Acquire, Relaxed, add) {
            Ok(_) => true,
            Err(count) if count == 0 || count >= DYING => false,
            Err(_) => too_many_handles(),
        }
    }

    /// Gives up a strong handle, and says whether it was the last.
    #[inline]
    pub(crate) fn release(&self) -> bool {
        // With one strong handle and never a weak one, no other thread can reach the count.
        if self.strong.load(Acquire) == 1 && !self.has_had_weak() {
            return true;
        }
        self.decrement()
    }

    /// Follows a [`release`](Self::release) that returned true, where another thread may be upgrading
    /// a weak handle that these counts do not show. Says whether the handle really was the last.
    pub(crate) fn confirm_release(&self) -> bool {
        self.strong() == 0 || self.decrement()
    }

    /// Follows a [`release`](Self::release) that returned true, where this thread may later upgrade a
    /// weak handle that these counts do not show. That release may have left the count at one.
    #[inline]
    pub(crate) fn clear_strong(&self) {
        self.strong.store(self.strong.load(Relaxed) & DYING, Relaxed);
    }

    #[inline]
    fn decrement(&self) -> bool {
        if self.strong.fetch_sub(1, Release) & !DYING != 1 {
            return false;
        }
        // A load rather than a fence, which ThreadSanitizer does not follow.
        self.strong.load(Acquire);
        true
    }

    /// Starts rule 2's loan, with one strong handle. Returns false if there has been one already.
    pub(crate) fn begin_dying(&self) -> bool {
        let first = self.strong.load(Relaxed) & DYING == 0;
        if first {
            self.strong.store(DYING | 1, Relaxed);
        }
        first
    }

    /// Whether [`try_retain`](Self::try_retain) would succeed at this moment.
    #[inline]
    pub(crate) fn is_alive(&self) -> bool {
        (1..DYING).contains(&self.strong.load(Relaxed))
    }

    pub(crate) fn strong(&self) -> u32 {
        self.strong.load(Relaxed) & !DYING
    }

    #[inline]
    pub(crate) fn has_had_weak(&self) -> bool {
        self.weak.load(Relaxed) != 0
    }

    /// Takes a weak handle. The caller holds a handle of either kind.
    #[inline]
    pub(crate) fn retain_weak(&self) {
        if !self.has_had_weak() && self.weak.compare_exchange(0, 2, Relaxed, Relaxed).is_ok() {
            return;
        }
        if self.weak.fetch_add(1, Relaxed) > MAX_HANDLES {
            undo_and_panic(&self.weak);
        }
    }

    /// Gives up a weak handle, and says whether the memory is now to be freed.
    #[inline]
    pub(crate) fn release_weak(&self) -> bool {
        self.weak.fetch_sub(1, AcqRel) == 1
    }

    /// Says that the value has been dropped, and returns whether the memory is now to be freed.
    #[inline]
    pub(crate) fn release_value(&self) -> bool {
        // With no handle left, nobody can make one.
        self.weak.load(Acquire) <= 1 || self.release_weak()
    }
}

#[cold]
fn undo_and_panic(count: &AtomicU32) -> ! {
    count.fetch_sub(1, Relaxed);
    too_many_handles()
}

#[cold]
pub(super) fn too_many_handles() -> ! {
    panic!(
        "an object cannot have more than {MAX_HANDLES} strong handles, or as many weak ones; \
         are handles being leaked?"
    )
}
