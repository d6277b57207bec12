//! Everything that the building blocks take from the platform.
//!
//! The models in `tests/loom` compile the building blocks unchanged over their own version of this.

use std::time::Duration;
use std::{hint, ptr, thread};

pub(super) use parking_lot::Mutex;
pub(super) use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicUsize};

/// An even, non-zero number that no other running thread has.
#[inline]
pub(super) fn thread_token() -> usize {
    thread_local!(static ANCHOR: u16 = const { 0 });
    ANCHOR.with(|anchor| ptr::from_ref(anchor).addr())
}

/// How often a thread tries for a claim before it looks for a deadlock.
pub(super) const PATIENCE: u32 = 8;

/// Gives way to other threads, for longer as `attempt` grows.
pub(super) fn pause(attempt: u32) {
    match attempt {
        0..6 => (0..1 << attempt).for_each(|_| hint::spin_loop()),
        6..16 => thread::yield_now(),
        _ => thread::sleep(Duration::from_micros(u64::from(attempt.min(100)) * 5)),
    }
}
