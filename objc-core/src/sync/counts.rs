//! An object's reference count, and the number of its side record.
//!
//! 1. The low bits of `strong` count the strong handles. Only the holder of one may call
//!    [`Counts::retain`]; others must use [`Counts::try_retain`].
//! 2. Whoever brings the count to zero owns the object. It may call [`Counts::begin_dying`] to
//!    lend the object out once more: `try_retain` keeps failing from then on.
//! 3. `side` is set once, by the holder of a strong handle, before any weak handle exists.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::primitives::AtomicU32;

/// Far enough below `DYING` that racing threads cannot count from one to the other.
pub(crate) const MAX_STRONG: u32 = 1 << 30;
const DYING: u32 = 1 << 31;

#[repr(C)]
pub(crate) struct Counts {
    pub(super) strong: AtomicU32,
    /// Zero for an object with no side record.
    side: AtomicU32,
}

impl Counts {
    #[inline]
    pub(crate) fn new() -> Self {
        Self { strong: AtomicU32::new(1), side: AtomicU32::new(0) }
    }

    #[inline]
    pub(crate) fn retain(&self) {
        if self.strong.fetch_add(1, Relaxed) & MAX_STRONG != 0 {
            self.overflow();
        }
    }

    #[cold]
    fn overflow(&self) -> ! {
        self.strong.fetch_sub(1, Relaxed);
        too_many_handles()
    }

    /// Takes a strong handle, unless the last one has gone.
    #[inline]
    pub(crate) fn try_retain(&self) -> bool {
        let add = |count| (1..MAX_STRONG).contains(&count).then(|| count + 1);
        match self.strong.try_update(Acquire, Relaxed, add) {
            Ok(_) => true,
            Err(count) if count == 0 || count >= DYING => false,
            Err(_) => too_many_handles(),
        }
    }

    /// Gives up a strong handle, and says whether it was the last.
    #[inline]
    pub(crate) fn release(&self) -> bool {
        // With one strong handle and no weak one, no other thread can reach the count.
        if self.strong.load(Acquire) == 1 && self.side.load(Relaxed) == 0 {
            return true;
        }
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
    pub(crate) fn side(&self) -> u32 {
        self.side.load(Acquire)
    }

    /// Sets the side record's number, or returns the one that another thread set first.
    pub(crate) fn set_side(&self, side: u32) -> Result<(), u32> {
        self.side.compare_exchange(0, side, AcqRel, Acquire).map(drop)
    }
}

#[cold]
fn too_many_handles() -> ! {
    panic!("an object cannot have more than {MAX_STRONG} strong handles; are handles being leaked?")
}
