//! A reader-writer lock that may be held around user code, because it reports re-entry and deadlock
//! instead of hanging.
//!
//! A write is one atomic operation, and a read usually none. Readers do not write to the lock, so
//! those on different threads do not slow each other. The usual locks take two for each.
//!
//! 1. `state` is `WRITER` with the number of the thread that writes, or else a set of
//!    [groups](threads): all whose threads may be reading. A write leaves at most its own.
//! 2. A reader announces the lock's address in a [slot](super::slots), and then sees that `state`
//!    has its group and no writer. A reader with no free slot counts itself in `others` instead.
//! 3. A writer sets `state`, and then sees that no reader is counted, and that none is announced in
//!    the groups that `state` had. If one is, it puts `state` back.
//! 4. The steps of 2 and 3 are sequentially consistent or have a [barrier](fencing) between them, so
//!    of a reader and a writer that race, at least one sees the other.
//! 5. A thread that has tried for a while joins the [`queue`] and sets `QUEUED` in `others`.
//!    Newcomers then stay out, so every waiter is served.

mod fencing;
mod queue;
mod threads;

use std::marker::PhantomData;
use std::sync::atomic::Ordering::{self, Acquire, Relaxed, Release, SeqCst};
use std::{hint, ptr};

use self::queue::Purpose;
use self::threads::{ThisThread, with_this_thread};
use super::primitives::{ATTEMPTS, AtomicU32, pause};
use super::slots::Slot;

/// In `state`.
const WRITER: u32 = 1 << 31;
/// In `others`.
const QUEUED: u32 = 1 << 31;
/// Far enough below `QUEUED` that racing threads cannot count from one to the other.
const MAX_COUNTED_READERS: u32 = 1 << 30;

#[repr(C, align(8))]
pub(crate) struct CheckedLock {
    state: AtomicU32,
    /// `QUEUED`, and the number of readers that have no slot.
    others: AtomicU32,
}

/// Why a lock can never be had by waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LockError {
    /// This thread is writing.
    AlreadyWriting,
    /// This thread is reading, and asks to write.
    AlreadyReading,
    /// A holder waits, directly or through others, for this thread.
    Deadlock,
}

/// Ends a read when dropped.
pub(crate) struct ReadGuard<'a> {
    lock: &'a CheckedLock,
    /// `None` for a counted reader.
    slot: Option<Slot>,
}

/// Ends a write when dropped.
pub(crate) struct WriteGuard<'a> {
    lock: &'a CheckedLock,
    /// What `state` becomes again.
    groups: u32,
    this_thread_only: PhantomData<*const ()>,
}

impl CheckedLock {
    pub(crate) const fn new() -> Self {
        Self { state: AtomicU32::new(0), others: AtomicU32::new(0) }
    }

    /// Whether this thread holds the lock for writing.
    #[inline]
    pub(crate) fn is_written_here(&self) -> bool {
        let Some(writer) = self.writer() else { return false };
        hint::cold_path();
        writer == with_this_thread(ThisThread::number)
    }

    /// Takes the lock for reading. Only a writer can make this fail.
    #[inline(always)]
    pub(crate) fn read(&self) -> Result<ReadGuard<'_>, LockError> {
        let slot = match with_this_thread(|thread| self.try_read_again(thread)) {
            None => self.read_slowly()?,
            slot => slot,
        };
        Ok(ReadGuard { lock: self, slot })
    }

    /// Takes the lock for writing.
    #[inline]
    pub(crate) fn write(&self) -> Result<WriteGuard<'_>, LockError> {
        self.write_for(Purpose::Write)
    }

    /// As [`write`](Self::write), for a caller that can go on without the lock. In a deadlock, it
    /// is the one that is refused.
    pub(crate) fn write_or_give_way(&self) -> Result<WriteGuard<'_>, LockError> {
        self.write_for(Purpose::WriteOrGiveWay)
    }

    #[inline(always)]
    fn write_for(&self, purpose: Purpose) -> Result<WriteGuard<'_>, LockError> {
        let taken = with_this_thread(|thread| {
            if thread.number() == 0 || self.has_queue() { None } else { self.try_write(thread) }
        });
        let groups = match taken {
            Some(groups) => groups,
            None => self.write_slowly(purpose)?,
        };
        Ok(WriteGuard { lock: self, groups, this_thread_only: PhantomData })
    }

    /// Rule 2, where `state` has this thread's group already.
    #[inline(always)]
    fn try_read_again(&self, thread: &ThisThread) -> Option<Slot> {
        let group = thread.group_bit();
        if !self.admits(group, Relaxed) || self.has_queue() {
            return None;
        }
        let slot = thread.slots.take()?;
        thread.announce(&slot, self.address());
        if !self.admits(group, Acquire) {
            hint::cold_path();
            thread.slots.give_back(slot);
            return None;
        }
        Some(slot)
    }

    /// Rule 2 in full, whatever the queue. The result is the slot of a [`ReadGuard`].
    #[inline]
    fn try_read(&self, thread: &ThisThread) -> Option<Option<Slot>> {
        let state = self.state.load(Relaxed);
        if state & WRITER != 0 {
            return None;
        }
        if state & thread.group_bit() == 0 {
            // This thread is not reading this lock, so a slot that says otherwise is left from a
            // leaked guard of an earlier lock at this address.
            thread.slots.reclaim_leaked(self.address());
        }
        let Some(slot) = thread.slots.take() else {
            return self.try_read_counted(thread).then_some(None);
        };
        thread.slots.word(&slot).store(self.address(), Release);
        let add_group = |state| (state & WRITER == 0).then(|| state | thread.group_bit());
        if self.state.try_update(SeqCst, Relaxed, add_group).is_err() {
            thread.slots.give_back(slot);
            return None;
        }
        Some(Some(slot))
    }

    #[cold]
    fn try_read_counted(&self, thread: &ThisThread) -> bool {
        let readers = self.others.fetch_add(1, SeqCst) & !QUEUED;
        if readers >= MAX_COUNTED_READERS {
            // Only leaked guards can come to so many. The queue may be locked, so do not unwind.
            std::process::abort();
        }
        if self.state.load(SeqCst) & WRITER != 0 {
            self.others.fetch_sub(1, Relaxed);
            return false;
        }
        thread.begin_counted_read(self.address());
        true
    }

    #[cold]
    fn end_counted_read(&self) {
        with_this_thread(|thread| thread.end_counted_read(self.address()));
        self.others.fetch_sub(1, Release);
    }

    /// Rule 3, whatever the queue, for a thread that has registered. The result is what `state` is to
    /// be afterwards: this thread's group if it was there, which makes its next read quick.
    #[inline(always)]
    fn try_write(&self, thread: &ThisThread) -> Option<u32> {
        let groups = self.state.load(Relaxed);
        if groups & WRITER != 0 {
            return None;
        }
        self.state.compare_exchange(groups, WRITER | thread.number(), SeqCst, Relaxed).ok()?;
        let is_announced = groups != 0 && thread.is_announced(self.address(), groups);
        if is_announced || self.has_counted_readers() {
            self.state.store(groups, Release);
            return None;
        }
        Some(groups & thread.group_bit())
    }

    #[inline(never)]
    fn read_slowly(&self) -> Result<Option<Slot>, LockError> {
        with_this_thread(|thread| {
            thread.register();
            if !self.has_queue()
                && let Some(slot) = self.try_read(thread)
            {
                return Ok(slot);
            }
            self.wait(thread, Purpose::Read, || self.try_read(thread))
        })
    }

    #[cold]
    fn write_slowly(&self, purpose: Purpose) -> Result<u32, LockError> {
        with_this_thread(|thread| {
            thread.register();
            self.wait(thread, purpose, || self.try_write(thread))
        })
    }

    /// Calls `try_lock` until it succeeds: at first whenever nobody is queued, then by rule 5.
    #[cold]
    fn wait<T>(
        &self,
        thread: &ThisThread,
        purpose: Purpose,
        try_lock: impl Fn() -> Option<T>,
    ) -> Result<T, LockError> {
        if self.is_written_here() {
            return Err(LockError::AlreadyWriting);
        }
        let is_reading = self.is_read_by(thread);
        if is_reading && purpose != Purpose::Read {
            return Err(LockError::AlreadyReading);
        }
        for attempt in 0..ATTEMPTS {
            // A thread that is reading already goes first, since the queue waits for it.
            if (is_reading || !self.has_queue())
                && let Some(taken) = try_lock()
            {
                return Ok(taken);
            }
            pause(attempt);
        }
        queue::wait(self, thread, purpose, try_lock)
    }

    fn is_read_by(&self, thread: &ThisThread) -> bool {
        // With no group and no writer in `state`, a slot can only be a leaked one.
        let may_be_announced = self.state.load(Relaxed) & (WRITER | thread.group_bit()) != 0;
        let is_announced = thread.announces(self.address());
        let is_counted = self.has_counted_readers() && thread.has_counted_read(self.address());
        (may_be_announced && is_announced) || is_counted
    }

    /// Whether `state` has `group` and no writer.
    #[inline(always)]
    fn admits(&self, group: u32, order: Ordering) -> bool {
        self.state.load(order) & (WRITER | group) == group
    }

    /// The number of the thread that is writing, or is trying to.
    #[inline(always)]
    fn writer(&self) -> Option<u32> {
        let state = self.state.load(Relaxed);
        (state & WRITER != 0).then_some(state & !WRITER)
    }

    #[inline(always)]
    fn has_counted_readers(&self) -> bool {
        self.others.load(SeqCst) & !QUEUED != 0
    }

    #[inline(always)]
    fn has_queue(&self) -> bool {
        self.others.load(Relaxed) & QUEUED != 0
    }

    /// Only the holder of the queue's own lock calls this.
    fn set_has_queue(&self, has_queue: bool) {
        match (self.has_queue(), has_queue) {
            (false, true) => _ = self.others.fetch_add(QUEUED, Relaxed),
            (true, false) => _ = self.others.fetch_sub(QUEUED, Relaxed),
            _ => {}
        }
    }

    /// This may miss a thread that is just joining the queue, which then wakes by itself.
    #[inline(always)]
    fn wake_queue(&self) {
        if self.has_queue() {
            queue::wake(self);
        }
    }

    #[inline(always)]
    fn address(&self) -> usize {
        ptr::from_ref(self).addr()
    }
}

impl Drop for ReadGuard<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        match self.slot.take() {
            Some(slot) => with_this_thread(|thread| thread.slots.give_back(slot)),
            None => self.lock.end_counted_read(),
        }
        self.lock.wake_queue();
    }
}

impl Drop for WriteGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        self.lock.state.store(self.groups, Release);
        self.lock.wake_queue();
    }
}
