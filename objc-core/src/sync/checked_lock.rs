//! A one-word lock that may be held around user code, because it reports re-entry and deadlock
//! instead of hanging.
//!
//! 1. `owner` is zero, or the holder's thread token with its low bit as the holder's mark.
//! 2. A thread that has waited for long lists itself in `WAITING`, and takes itself off before it
//!    takes or releases any claim. So while that list is locked, every listed thread keeps what it
//!    holds, and a cycle of listed threads is a real deadlock.
//! 3. The thread that would close a cycle is not listed but told, so the list never holds one.
//! 4. Waiters poll. That keeps a release to one plain store.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::primitives::{AtomicUsize, Mutex, PATIENCE, pause, thread_token};

const MARK: usize = 1;

static WAITING: Mutex<Vec<Waiter>> = Mutex::new(Vec::new());

struct Waiter {
    thread: usize,
    claim: *const CheckedLock,
}

// SAFETY: `CheckedLock` is `Sync`, and the pointer stands for a `&CheckedLock`.
unsafe impl Send for Waiter {}

pub(crate) struct CheckedLock {
    owner: AtomicUsize,
}

/// Why a claim can never be had by waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    /// This thread holds it, with or without the mark.
    Reentered { marked: bool },
    /// Its holder waits, directly or through others, for this thread.
    Deadlock,
}

/// Releases the claim when dropped.
pub(crate) struct Held<'a>(&'a CheckedLock);

impl CheckedLock {
    pub(crate) const fn new() -> Self {
        Self { owner: AtomicUsize::new(0) }
    }

    /// Whether this thread holds the claim.
    #[inline]
    pub(crate) fn is_mine(&self) -> bool {
        let owner = self.owner.load(Relaxed);
        owner != 0 && {
            cold();
            owner & !MARK == thread_token()
        }
    }

    /// Takes the claim. `marked` is reported to this thread if it asks again meanwhile.
    #[inline]
    pub(crate) fn lock(&self, marked: bool) -> Result<Held<'_>, Refusal> {
        let owner = thread_token() | usize::from(marked);
        if self.owner.compare_exchange(0, owner, Acquire, Relaxed).is_err() {
            self.contend(owner)?;
        }
        Ok(Held(self))
    }

    #[cold]
    fn contend(&self, owner: usize) -> Result<(), Refusal> {
        let thread = owner & !MARK;
        let mut attempt = 0;
        loop {
            match self.owner.compare_exchange(0, owner, Acquire, Relaxed) {
                Ok(_) => return Ok(()),
                Err(holder) if holder & !MARK == thread => {
                    return Err(Refusal::Reentered { marked: holder & MARK != 0 });
                }
                Err(_) if attempt < PATIENCE => pause(attempt),
                Err(_) => self.wait(thread)?,
            }
            attempt = attempt.saturating_add(1);
        }
    }

    /// Returns once the claim has been seen free.
    fn wait(&self, thread: usize) -> Result<(), Refusal> {
        let mut waiting = WAITING.lock();
        if self.waits_for(thread, &waiting) {
            return Err(Refusal::Deadlock);
        }
        waiting.push(Waiter { thread, claim: self });
        drop(waiting);

        let mut attempt = PATIENCE;
        while self.owner.load(Relaxed) != 0 {
            pause(attempt);
            attempt = attempt.saturating_add(1);
        }
        WAITING.lock().retain(|waiter| waiter.thread != thread);
        Ok(())
    }

    /// Whether this claim's holder cannot go on until `thread` does.
    fn waits_for(&self, thread: usize, waiting: &[Waiter]) -> bool {
        let mut claim = self;
        for _ in 0..=waiting.len() {
            let holder = claim.owner.load(Relaxed) & !MARK;
            if holder == thread {
                return true;
            }
            match waiting.iter().find(|waiter| waiter.thread == holder) {
                // SAFETY: a listed thread is inside `wait`, which borrows its claim (rule 2).
                Some(waiter) => claim = unsafe { &*waiter.claim },
                None => break,
            }
        }
        false
    }
}

impl Drop for Held<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.owner.store(0, Release);
    }
}

/// Marks the path that calls it as unlikely, and compiles to nothing.
#[cold]
#[inline(always)]
fn cold() {}
