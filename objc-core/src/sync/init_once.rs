//! One-time set-up that runs user code: start-up, and each class's `initialize`.
//!
//! Each set-up depends on an earlier one, and callers run them in that order: start-up, the root
//! class, and so on down to the class that they need.
//!
//! 1. The set-up runs once, under a [`CheckedLock`], so other threads wait for it.
//! 2. A thread that cannot wait, because it is the one running the set-up or because waiting would
//!    deadlock, goes on and is told [`InitState::InProgress`].
//! 3. A set-up is done, for everyone and for good, only when it has succeeded and the one that it
//!    depends on is done. So one that ran inside an earlier one is not done until that ends.

use std::sync::atomic::Ordering::{Acquire, Release};

use super::checked_lock::CheckedLock;
use super::primitives::{AtomicBool, Mutex};

pub(crate) struct InitOnce<E> {
    done: AtomicBool,
    lock: CheckedLock,
    outcome: Mutex<Option<Result<(), E>>>,
}

/// How far a set-up has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InitState {
    Done,
    /// Nothing may be cached yet that would let other threads skip the set-up.
    InProgress,
}

impl<E: Clone> InitOnce<E> {
    pub(crate) const fn new() -> Self {
        Self { done: AtomicBool::new(false), lock: CheckedLock::new(), outcome: Mutex::new(None) }
    }

    #[inline(always)]
    pub(crate) fn is_done(&self) -> bool {
        self.done.load(Acquire)
    }

    /// Runs `set_up`, which must not unwind, unless it has run already. `earlier` is the state of
    /// the set-up that this one depends on.
    pub(crate) fn run(
        &self,
        earlier: InitState,
        set_up: impl FnOnce() -> Result<(), E>,
    ) -> Result<InitState, E> {
        if self.is_done() {
            return Ok(InitState::Done);
        }
        let Ok(_guard) = self.lock.write_or_give_way() else {
            return Ok(InitState::InProgress);
        };
        let known = self.outcome.lock().clone();
        known.unwrap_or_else(|| {
            let outcome = set_up();
            *self.outcome.lock() = Some(outcome.clone());
            outcome
        })?;
        if earlier == InitState::Done {
            self.done.store(true, Release);
        }
        Ok(earlier)
    }
}
