//! Everything that the building blocks take from the platform, and the sizes that suit it.
//!
//! The models in `tests/loom` compile the building blocks unchanged over their own version of this.

use std::sync::Arc;
use std::{hint, thread};

use std::time::{Duration, Instant};

use parking_lot::Condvar;
pub(super) use parking_lot::Mutex;
pub(super) use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicUsize, fence};

/// How many addresses one thread can announce at a time.
pub(super) const SLOTS: usize = 32;

/// Into how many groups a lock divides the threads that may be reading it.
pub(super) const GROUPS: usize = 31;

/// How many reads a thread makes with a fence before it tries without again. They cost several times
/// as much as the heavy barrier that a wrong guess leads to.
pub(super) const FENCED_READS: u32 = 1 << 14;

/// How often a thread tries for a lock before it joins the queue.
pub(super) const ATTEMPTS: u32 = 12;

/// Waits between two of the [`ATTEMPTS`].
///
/// Halfway, it sleeps once. That lets a queue drain: if every thread joined at once, each turn
/// would cost a switch between threads from then on.
pub(super) fn pause(attempt: u32) {
    const HALF: u32 = ATTEMPTS / 2;
    if attempt == HALF {
        thread::sleep(Duration::from_micros(20));
    } else {
        (0..1 << (attempt % HALF)).for_each(|_| hint::spin_loop());
    }
}

/// A waiting thread, which any clone can wake. It leaves `thread::park` to the program.
#[derive(Clone)]
pub(super) struct Sleeper(Arc<Alarm>);

struct Alarm {
    has_rung: Mutex<bool>,
    bell: Condvar,
    since: Instant,
}

impl Sleeper {
    pub(super) fn new() -> Self {
        let since = Instant::now();
        Self(Arc::new(Alarm { has_rung: Mutex::new(false), bell: Condvar::new(), since }))
    }

    /// Sleeps until woken, or for a time that grows with the number of `earlier_naps`.
    pub(super) fn nap(&self, earlier_naps: u32) {
        let mut has_rung = self.0.has_rung.lock();
        if !*has_rung {
            self.0.bell.wait_for(&mut has_rung, Duration::from_micros(50 << earlier_naps.min(6)));
        }
        *has_rung = false;
    }

    pub(super) fn wake(&self) {
        *self.0.has_rung.lock() = true;
        self.0.bell.notify_one();
    }

    pub(super) fn waited(&self) -> Duration {
        self.0.since.elapsed()
    }
}
