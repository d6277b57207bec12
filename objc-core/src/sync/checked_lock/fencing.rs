//! Whether a thread's reads pay for a fence.
//!
//! Between announcing a read and looking for a writer, a reader needs a full [barrier]. Most data is
//! changed only by the thread that reads it, or hardly at all, so a thread starts with the light half
//! alone. The first writer that needs to see its slots pays for the heavy half, and asks it to use
//! fences from then on. After many such reads, the thread tries the light half again.
//!
//! 1. Only the thread itself changes its mode to `LIGHT`, and it then passes a fence. So a writer
//!    that still saw `FENCED` is seen by every read that follows.
//! 2. A reader announces first, and looks at its mode second. A writer sets `CHANGING`, passes the
//!    heavy barrier, and sets `FENCED`. So whoever sees `FENCED` sees every read that had no fence.
//!
//! [barrier]: crate::sync::barrier

use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};

use crate::sync::barrier;
use crate::sync::primitives::{AtomicU32, FENCED_READS, Mutex, fence};

const FENCED: u32 = 0;
const LIGHT: u32 = 1;
const CHANGING: u32 = 2;

pub(super) struct Fencing {
    mode: AtomicU32,
    /// Written by the thread itself.
    fenced_reads: AtomicU32,
}

impl Fencing {
    pub(super) const fn new() -> Self {
        Self { mode: AtomicU32::new(FENCED), fenced_reads: AtomicU32::new(0) }
    }

    /// The reader's half of the barrier.
    #[inline(always)]
    pub(super) fn after_announcing(&self) {
        barrier::light();
        if self.mode.load(Relaxed) != LIGHT {
            self.fence_and_count();
        }
    }

    #[cold]
    fn fence_and_count(&self) {
        fence(SeqCst);
        let reads = self.fenced_reads.load(Relaxed) + 1;
        self.fenced_reads.store(reads % FENCED_READS, Relaxed);
        if reads == FENCED_READS {
            self.use_light_barrier();
        }
    }

    /// Rule 1.
    pub(super) fn use_light_barrier(&self) {
        let _ = self.mode.compare_exchange(FENCED, LIGHT, SeqCst, Relaxed);
        fence(SeqCst);
    }

    /// Spares writers the heavy barrier for a thread that reads no more.
    pub(super) fn stop_reading(&self) {
        let _ = self.mode.compare_exchange(LIGHT, FENCED, Release, Relaxed);
    }

    /// The writer's half of the barrier, on another thread.
    #[inline]
    pub(super) fn before_scanning(&self) {
        if self.mode.load(SeqCst) != FENCED {
            self.ask_for_fences();
        }
    }

    /// Rule 2.
    #[cold]
    fn ask_for_fences(&self) {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock();
        if self.mode.compare_exchange(LIGHT, CHANGING, SeqCst, SeqCst).is_ok() {
            barrier::heavy();
            self.mode.store(FENCED, Release);
        }
    }
}
