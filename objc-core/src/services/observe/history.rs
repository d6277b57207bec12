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
use std::mem;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::nesting::{self, FirstPanic, Thread};
use crate::limits::MAX_OBSERVER_WAIT;

pub(super) struct History<T> {
    /// Written only under the lock.
    version: AtomicU32,
    /// The number of open changes. Written only under the lock, before `version`.
    open: AtomicU32,
    state: Mutex<State<T>>,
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
    /// Made by the first thread that waits.
    turn_ended: Option<Arc<Condvar>>,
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

impl<T: Clone> History<T> {
    /// A history with no open change, or with one that will give an initial notice.
    pub(super) fn new(with_initial_notice: bool) -> Self {
        Self {
            version: AtomicU32::new(0),
            open: AtomicU32::new(with_initial_notice.into()),
            state: Mutex::new(State { last: None, teller: None, backlog: None }),
        }
    }

    /// Opens a change. [`record`](Self::record) or [`cancel`](Self::cancel) must follow.
    #[inline]
    pub(super) fn open(&self, read: impl Fn() -> Option<T>) {
        loop {
            let version = self.version.load(Acquire);
            let old = read();
            let mut state = self.state.lock();
            let open = self.open.load(Relaxed);
            if open > 0 {
                return self.set_open(open + 1);
            }
            if self.version.load(Relaxed) == version {
                state.last = old;
                return self.set_open(1);
            }
        }
    }

    /// Closes a change that did not take place.
    pub(super) fn cancel(&self) {
        let mut state = self.state.lock();
        let open = self.open.load(Relaxed) - 1;
        self.set_open(open);
        let unused = state.last.take_if(|_| open == 0);
        drop(state);
        drop(unused);
    }

    /// Closes a change that took place, unless `read` panics. [`tell`](Self::tell) must follow. If
    /// that will be `at_once`, the notice need not go through the backlog.
    #[inline]
    pub(super) fn record(&self, read: impl Fn() -> Option<T>, at_once: bool) -> Option<Turn<T>> {
        loop {
            let version = self.version.load(Acquire);
            let new = read();
            let next_old = if self.open.load(Relaxed) > 1 { new.clone() } else { None };
            let mut state = self.state.lock();
            if self.version.load(Relaxed) != version {
                continue;
            }
            self.set_open(self.open.load(Relaxed) - 1);
            let old = mem::replace(&mut state.last, next_old);
            let Some(new) = new else {
                // Dropping `old` is user code.
                drop(state);
                return None;
            };
            let notice = Notice { old, new };
            if at_once && state.teller.is_none() && state.backlog.is_none() {
                return Some(state.begin_turn(notice));
            }
            state.add_to_backlog(notice);
            return None;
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
        let mut next = turn.or_else(|| self.await_turn(self.state.lock()));
        while let Some(Turn { notice, outer_teller }) = next {
            panic.catch(|| nesting::nested(None, || observer(notice)));
            next = self.end_turn(outer_teller);
        }
        panic.resume();
    }

    /// Returns this thread's next turn, if it has one.
    #[inline]
    fn end_turn(&self, outer_teller: Option<Thread>) -> Option<Turn<T>> {
        let mut state = self.state.lock();
        state.teller = outer_teller;
        let backlog = state.backlog.as_mut()?;
        backlog.is_stalled = false;
        backlog.wake_waiters();
        self.await_turn(state)
    }

    /// Returns `None` once the backlog has nothing that this thread must tell.
    #[inline(never)]
    fn await_turn(&self, mut state: MutexGuard<'_, State<T>>) -> Option<Turn<T>> {
        // The wait is made in parts, so that a pause of the whole process counts as only one.
        const PARTS: u32 = 10;

        let this_thread = nesting::this_thread();
        let mut parts_waited = 0;
        loop {
            let may_tell = state.teller.is_none_or(|teller| teller == this_thread);
            let backlog = state.backlog.as_mut()?;
            if may_tell && let Some(notice) = backlog.pop_for(this_thread) {
                state.backlog.take_if(|backlog| backlog.notices.is_empty());
                return Some(state.begin_turn(notice));
            }
            if !backlog.waits_for(this_thread) {
                return None;
            }
            backlog.is_stalled |= parts_waited == PARTS;
            if backlog.is_stalled || nesting::is_nested() {
                backlog.handed_over = backlog.notices.len();
                backlog.wake_waiters();
                continue;
            }
            let turn_ended = Arc::clone(backlog.turn_ended.get_or_insert_default());
            let timed_out = turn_ended.wait_for(&mut state, MAX_OBSERVER_WAIT / PARTS).timed_out();
            parts_waited = if timed_out { parts_waited + 1 } else { 0 };
        }
    }
}

impl<T> State<T> {
    #[inline]
    fn begin_turn(&mut self, notice: Notice<T>) -> Turn<T> {
        Turn { notice, outer_teller: self.teller.replace(nesting::this_thread()) }
    }

    #[inline(never)]
    fn add_to_backlog(&mut self, notice: Notice<T>) {
        let backlog = self.backlog.get_or_insert_with(|| Box::new(Backlog::new()));
        backlog.notices.push_back((notice, nesting::this_thread()));
    }
}

impl<T> Backlog<T> {
    fn new() -> Self {
        Self { notices: VecDeque::new(), handed_over: 0, is_stalled: false, turn_ended: None }
    }

    fn wake_waiters(&self) {
        if let Some(turn_ended) = &self.turn_ended {
            turn_ended.notify_all();
        }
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
