//! One observer's history: its notices, in an order in which each `old` is the last `new`.
//!
//! **Values.** A change is *open* from before its setter runs until its new value is recorded. One
//! that overlaps no other reads its own old and new values. Where changes overlap, by nesting or on
//! several threads, the `new` of one is copied to be the `old` of the next. Nothing is kept while no
//! change is open, so a history keeps no object alive.
//!
//! Getters run with no lock held. `version` counts every opening and closing, and a value is used
//! only if there was none while it was read; otherwise it is read again.
//!
//! **Order.** Notices are told in the order recorded, by one thread at a time: the *teller*. A notice
//! that cannot be told at once goes to the *backlog*, and its thread waits for its turn. Threads
//! visit observers in one order, so these waits form no cycle. Two kinds of thread do not wait, but
//! *hand over* the backlog to whichever thread is telling or comes next:
//!
//! - One that is inside an observer, for which the teller may in turn be waiting.
//! - One that has waited for [`MAX_OBSERVER_WAIT`], since the observer may be waiting for it.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::mem;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};

use sync_wrapper::SyncWrapper;

use super::nesting::{self, FirstPanic, Thread};
use crate::Ivar;
use crate::limits::MAX_OBSERVER_WAIT;

pub(super) struct History<T> {
    /// Written only under the lock.
    version: AtomicU32,
    /// The number of open changes. Written only under the lock, before `version`.
    open: AtomicU32,
    /// An `Ivar` takes half the atomic operations of a `Mutex`. With the wrapper, `T` need not be `Sync`.
    state: Ivar<SyncWrapper<State<T>>>,
}

struct State<T> {
    /// While a change is open, the `old` of the next notice; `None` if there is none to give.
    last: Option<T>,
    teller: Option<Thread>,
    /// `None` while it would be empty.
    backlog: Option<Box<Backlog<T>>>,
}

struct Backlog<T> {
    /// Oldest first, each with the thread that made the change.
    notices: VecDeque<(Notice<T>, Thread)>,
    /// How many of the oldest notices any thread may tell.
    handed_over: usize,
    /// Whether a thread has given up waiting for the present call to the observer.
    is_stalled: bool,
    /// Dropping one wakes the thread that waits on it.
    waiters: Vec<SyncSender<Infallible>>,
}

pub(super) struct Notice<T> {
    pub(super) old: Option<T>,
    pub(super) new: T,
}

/// A notice that this thread has become the teller of.
pub(super) struct Turn<T> {
    notice: Notice<T>,
    /// The teller before: this same thread if the observer is being re-entered, and otherwise none.
    outer_teller: Option<Thread>,
}

/// What a thread that has notices to tell does next.
enum Next<T> {
    Tell(Turn<T>),
    /// The channel closes when the thread should look again.
    Wait(Receiver<Infallible>),
    Done,
}

impl<T: Clone + 'static> History<T> {
    /// A history with no open change, or with one that will give an initial notice.
    pub(super) fn new(with_initial_notice: bool) -> Self {
        Self {
            version: AtomicU32::new(0),
            open: AtomicU32::new(with_initial_notice.into()),
            state: Ivar::new(SyncWrapper::new(State { last: None, teller: None, backlog: None })),
        }
    }

    /// Runs `step` under the lock. Dropping a value is user code, so `step` returns any that it removes.
    #[inline(always)]
    fn locked<R>(&self, step: impl FnOnce(&mut State<T>) -> R) -> R {
        self.state.update(|state| step(state.get_mut()))
    }

    /// Opens a change. [`record`](Self::record) or [`cancel`](Self::cancel) must follow.
    #[inline]
    pub(super) fn open(&self, read: impl Fn() -> Option<T>) {
        loop {
            let version = self.version.load(Acquire);
            let mut old = read();
            let is_open = self.locked(|state| {
                let open = self.open.load(Relaxed);
                if open == 0 {
                    if self.version.load(Relaxed) != version {
                        return false;
                    }
                    state.last = old.take();
                }
                self.set_open(open + 1);
                true
            });
            if is_open {
                return;
            }
        }
    }

    /// Closes a change that did not take place.
    pub(super) fn cancel(&self) {
        let unused = self.locked(|state| {
            let open = self.open.load(Relaxed) - 1;
            self.set_open(open);
            state.last.take_if(|_| open == 0)
        });
        drop(unused);
    }

    /// Closes a change that took place, unless `read` panics. [`tell`](Self::tell) must follow. If
    /// that will be `at_once`, the notice need not go through the backlog.
    #[inline]
    pub(super) fn record(&self, read: impl Fn() -> Option<T>, at_once: bool) -> Option<Turn<T>> {
        loop {
            let version = self.version.load(Acquire);
            let mut new = read();
            // The next notice's `old` on the way in, and this one's on the way out.
            let mut old = if self.open.load(Relaxed) > 1 { new.clone() } else { None };
            let mut is_closed = false;
            let is_my_turn = self.locked(|state| {
                if self.version.load(Relaxed) != version {
                    return false;
                }
                self.set_open(self.open.load(Relaxed) - 1);
                is_closed = true;
                mem::swap(&mut state.last, &mut old);
                if at_once && new.is_some() && state.teller.is_none() && state.backlog.is_none() {
                    state.teller = Some(nesting::this_thread());
                    return true;
                }
                if let Some(new) = new.take() {
                    state.add_to_backlog(Notice { old: old.take(), new });
                }
                false
            });
            if is_my_turn {
                return Some(Turn { notice: Notice { old, new: new? }, outer_teller: None });
            }
            if is_closed {
                return None;
            }
        }
    }

    /// The caller holds the lock.
    #[inline]
    fn set_open(&self, open: u32) {
        self.open.store(open, Relaxed);
        self.version.store(self.version.load(Relaxed).wrapping_add(1), Release);
    }

    /// Passes to `observer` the notice of `turn`, this thread's notices in the backlog, and those
    /// that have been handed over.
    #[inline]
    pub(super) fn tell(&self, turn: Option<Turn<T>>, observer: impl Fn(Notice<T>)) {
        let mut panic = FirstPanic::default();
        let mut next = turn.or_else(|| self.await_turn());
        while let Some(Turn { notice, outer_teller }) = next {
            panic.catch(|| nesting::nested(None, || observer(notice)));
            let has_backlog = self.locked(|state| state.end_turn(outer_teller));
            if !has_backlog {
                break;
            }
            next = self.await_turn();
        }
        panic.resume();
    }

    /// Returns `None` once the backlog has nothing that this thread must tell.
    #[inline(never)]
    fn await_turn(&self) -> Option<Turn<T>> {
        // The wait is made in parts, so that a pause of the whole process counts as only one.
        const PARTS: u32 = 10;

        let mut parts_waited = 0;
        loop {
            let signal = match self.locked(|state| state.next(parts_waited == PARTS)) {
                Next::Tell(turn) => return Some(turn),
                Next::Wait(signal) => signal,
                Next::Done => return None,
            };
            parts_waited = match signal.recv_timeout(MAX_OBSERVER_WAIT / PARTS) {
                Err(RecvTimeoutError::Timeout) => parts_waited + 1,
                Err(RecvTimeoutError::Disconnected) => 0,
            };
        }
    }
}

impl<T> State<T> {
    /// Returns whether there is a backlog.
    #[inline]
    fn end_turn(&mut self, outer_teller: Option<Thread>) -> bool {
        self.teller = outer_teller;
        let Some(backlog) = &mut self.backlog else { return false };
        backlog.is_stalled = false;
        backlog.wake_waiters();
        true
    }

    fn next(&mut self, has_waited_enough: bool) -> Next<T> {
        let this_thread = nesting::this_thread();
        let may_tell = self.teller.is_none_or(|teller| teller == this_thread);
        let Some(backlog) = &mut self.backlog else { return Next::Done };
        loop {
            if may_tell && let Some(notice) = backlog.pop_for(this_thread) {
                self.backlog.take_if(|backlog| backlog.notices.is_empty());
                return Next::Tell(Turn { notice, outer_teller: self.teller.replace(this_thread) });
            }
            if !backlog.waits_for(this_thread) {
                return Next::Done;
            }
            backlog.is_stalled |= has_waited_enough;
            if !backlog.is_stalled && !nesting::is_nested() {
                let (waiter, signal) = mpsc::sync_channel(0);
                backlog.waiters.push(waiter);
                return Next::Wait(signal);
            }
            backlog.handed_over = backlog.notices.len();
            backlog.wake_waiters();
        }
    }

    #[inline(never)]
    fn add_to_backlog(&mut self, notice: Notice<T>) {
        let backlog = self.backlog.get_or_insert_with(|| Box::new(Backlog::new()));
        backlog.notices.push_back((notice, nesting::this_thread()));
    }
}

impl<T> Backlog<T> {
    fn new() -> Self {
        Self { notices: VecDeque::new(), handed_over: 0, is_stalled: false, waiters: Vec::new() }
    }

    fn wake_waiters(&mut self) {
        self.waiters.clear();
    }

    /// Takes the oldest notice, if `thread` may tell it.
    fn pop_for(&mut self, thread: Thread) -> Option<Notice<T>> {
        let is_handed_over = self.handed_over > 0;
        let (notice, _) = self.notices.pop_front_if(|(_, by)| is_handed_over || *by == thread)?;
        self.handed_over = self.handed_over.saturating_sub(1);
        Some(notice)
    }

    /// Whether there is a notice that only `thread` may tell.
    fn waits_for(&self, thread: Thread) -> bool {
        self.notices.range(self.handed_over..).any(|&(_, by)| by == thread)
    }
}
