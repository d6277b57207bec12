//! The threads that have waited long for a lock: whose turn it is, and whether it will ever come.
//!
//! 1. One list holds the waiters of all locks, oldest first. A listed thread tries for its lock only
//!    while it holds the list, and leaves as it succeeds. So while the list is held, every listed
//!    thread keeps what it has, and a cycle of listed threads is real.
//! 2. A writer's turn comes when nobody is before it, and a reader's when no writer is.
//! 3. A reader overtakes a waiting writer that cannot be served before it. That is known where the
//!    lock's holders wait for the reader in this list. They may also wait where the list cannot
//!    see, as in a `join`, so a writer [holds readers back](Waiter::holds_readers_back) only part
//!    of the time.
//! 4. In any other cycle, one waiter is refused: one that can give way, if there is one.
//! 5. A release wakes the first waiter. Waiters also wake by themselves, to apply rules 3 and 4 and
//!    because a release does not pay for the fence that would make its wake-up certain.
#![allow(unsafe_code)]

use std::ptr;

use super::threads::ThisThread;
use super::{CheckedLock, LockError};
use crate::sync::primitives::{Mutex, Sleeper};

static QUEUE: Mutex<Queue> = Mutex::new(Queue(Vec::new()));

struct Queue(Vec<Waiter>);

/// What a thread wants a lock for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Read,
    Write,
    WriteOrGiveWay,
}

struct Waiter {
    thread: u32,
    lock: *const CheckedLock,
    purpose: Purpose,
    /// The addresses of the locks that the thread holds for reading.
    locks_read: Vec<usize>,
    sleeper: Sleeper,
}

// SAFETY: `CheckedLock` is `Sync`, and the pointer stands for a reference to one.
unsafe impl Send for Waiter {}

impl Waiter {
    fn lock(&self) -> &CheckedLock {
        // SAFETY: a waiter exists only during the call of `wait` that borrows its lock.
        unsafe { &*self.lock }
    }

    fn is_writer(&self) -> bool {
        self.purpose != Purpose::Read
    }

    /// Whether this waiter cannot have its lock while `holder` keeps what it has.
    fn is_excluded_by(&self, holder: &Self) -> bool {
        let holder_writes = self.lock().writer() == Some(holder.thread);
        holder_writes || (self.is_writer() && holder.reads(self.lock()))
    }

    /// Whether this waiter is excluded by `holder`, or may be queued behind a writer that is.
    fn is_delayed_by(&self, holder: &Self) -> bool {
        self.is_excluded_by(holder) || holder.reads(self.lock())
    }

    fn reads(&self, lock: &CheckedLock) -> bool {
        self.locks_read.contains(&lock.address())
    }

    /// True and false in turns, each twice as long as the one before. So a turn soon comes that
    /// outlasts the reads under way, and yet no reader waits much longer than the writer had.
    fn holds_readers_back(&self) -> bool {
        self.sleeper.waited().as_millis().max(1).ilog2().is_multiple_of(2)
    }
}

impl Queue {
    fn position(&self, thread: u32) -> usize {
        self.0.iter().position(|waiter| waiter.thread == thread).expect("the thread is listed")
    }

    fn first_for(&self, lock: &CheckedLock) -> Option<&Waiter> {
        self.0.iter().find(|waiter| ptr::eq(waiter.lock, lock))
    }

    /// Rules 2 and 3.
    fn has_turn(&self, position: usize) -> bool {
        let waiter = &self.0[position];
        let mut earlier = self.0[..position].iter().filter(|other| other.lock == waiter.lock);
        if waiter.is_writer() {
            return earlier.next().is_none();
        }
        let Some(writer) = earlier.find(|other| other.is_writer()) else { return true };
        !writer.holds_readers_back() || self.is_in_cycle(position, Waiter::is_delayed_by)
    }

    /// Rule 4.
    fn must_be_refused(&self, position: usize) -> bool {
        let gives_way = |waiter: &Waiter| waiter.purpose == Purpose::WriteOrGiveWay;
        if gives_way(&self.0[position]) {
            return self.is_in_cycle(position, Waiter::is_excluded_by);
        }
        self.is_in_cycle(position, |waiter, holder| {
            !gives_way(holder) && waiter.is_excluded_by(holder)
        })
    }

    /// Whether following `waits_for` from the waiter at `start` leads back to it.
    fn is_in_cycle(&self, start: usize, waits_for: impl Fn(&Waiter, &Waiter) -> bool) -> bool {
        let mut is_reached = vec![false; self.0.len()];
        let mut pending = vec![start];
        while let Some(position) = pending.pop() {
            for (next, holder) in self.0.iter().enumerate() {
                if !is_reached[next] && waits_for(&self.0[position], holder) {
                    is_reached[next] = true;
                    pending.push(next);
                }
            }
        }
        is_reached[start]
    }

    fn leave(&mut self, position: usize, lock: &CheckedLock) {
        self.0.remove(position);
        match self.first_for(lock) {
            Some(next) => next.sleeper.wake(),
            None => lock.set_has_queue(false),
        }
    }
}

/// Joins the queue, and calls `try_lock` whenever it is this thread's turn, until it succeeds.
pub(super) fn wait<T>(
    lock: &CheckedLock,
    thread: &ThisThread,
    purpose: Purpose,
    try_lock: impl Fn() -> Option<T>,
) -> Result<T, LockError> {
    let locks_read = thread.locks_read();
    let sleeper = Sleeper::new();
    let mut queue = QUEUE.lock();
    queue.0.push(Waiter {
        thread: thread.number(),
        lock,
        purpose,
        locks_read,
        sleeper: sleeper.clone(),
    });
    lock.set_has_queue(true);

    let mut naps = 0;
    loop {
        let position = queue.position(thread.number());
        let taken = if queue.has_turn(position) { try_lock() } else { None };
        if taken.is_some() || queue.must_be_refused(position) {
            queue.leave(position, lock);
            return taken.ok_or(LockError::Deadlock);
        }
        drop(queue);
        sleeper.nap(naps);
        naps = naps.saturating_add(1);
        queue = QUEUE.lock();
    }
}

/// Wakes the first waiter for `lock`.
#[cold]
pub(super) fn wake(lock: &CheckedLock) {
    if let Some(first) = QUEUE.lock().first_for(lock) {
        first.sleeper.wake();
    }
}
