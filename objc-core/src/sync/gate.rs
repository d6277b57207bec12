//! One-time set-up that runs user code: start-up, and each class's `initialize`.
//!
//! Gates stand in a line, and callers pass them in order: start-up, the root, down to the class.
//!
//! 1. The set-up runs once, under the gate's [`Claim`], so other threads wait for it.
//! 2. A thread that cannot wait, because it is the one running the set-up or because waiting would
//!    deadlock, passes early.
//! 3. A gate opens, for everyone and for good, only when its set-up has succeeded and the gate
//!    before it is open. So one that was set up inside another's set-up stays shut until that ends.

use std::sync::atomic::Ordering::{Acquire, Release};

use super::claim::Claim;
use super::primitives::{AtomicBool, Mutex};

pub(crate) struct Gate<E> {
    open: AtomicBool,
    claim: Claim,
    outcome: Mutex<Option<Result<(), E>>>,
}

/// How a caller got through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passage {
    Open,
    /// Set-up is still under way, so nothing may be cached that would let other threads skip it.
    Early,
}

impl<E: Clone> Gate<E> {
    pub(crate) const fn new() -> Self {
        Self { open: AtomicBool::new(false), claim: Claim::new(), outcome: Mutex::new(None) }
    }

    #[inline(always)]
    pub(crate) fn is_open(&self) -> bool {
        self.open.load(Acquire)
    }

    /// Passes the gate, having passed the one before it as `before`. `set_up` must not unwind.
    pub(crate) fn pass(
        &self,
        before: Passage,
        set_up: impl FnOnce() -> Result<(), E>,
    ) -> Result<Passage, E> {
        if self.is_open() {
            return Ok(Passage::Open);
        }
        let Ok(_held) = self.claim.take(false) else {
            return Ok(Passage::Early);
        };
        let known = self.outcome.lock().clone();
        known.unwrap_or_else(|| {
            let outcome = set_up();
            *self.outcome.lock() = Some(outcome.clone());
            outcome
        })?;
        if before == Passage::Open {
            self.open.store(true, Release);
        }
        Ok(before)
    }
}
