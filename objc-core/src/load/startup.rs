//! Start-up: attach everything that was linked in, then run the loads.
//!
//! Attaching runs no user code, so a plain `OnceLock` guards it. The loads run under an [`InitOnce`]
//! on which every class's depends, so other threads wait for them and the loading thread does not.
//!
//! A bundle is a later batch, and makes callers wait again for as long as its loads take:
//!
//! 1. `LOADS_DUE` is set before a batch can be found, and cleared when no load is left.
//! 2. After start-up, it is set only while some thread holds `LOADING`. Whoever sees it set waits
//!    for that lock, or goes on if waiting would never end.
//! 3. A class that is initialized already has no set-up left to run, so its users never wait.

use std::collections::VecDeque;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use parking_lot::Mutex;

use super::attach::{self, Load};
use crate::class::descriptor::Registration;
use crate::class::error::LoadError;
use crate::sync::checked_lock::CheckedLock;
use crate::sync::init_once::{InitOnce, InitState};
use crate::unwind::contain;
use crate::value::builtin;

static ATTACHED: OnceLock<Result<(), LoadError>> = OnceLock::new();
static STARTED: InitOnce<LoadError> = InitOnce::new();
static FIRST_LOADS: OnceLock<Result<(), LoadError>> = OnceLock::new();

/// The loads that have yet to run, and the lock of the thread that runs them.
static PENDING: Mutex<VecDeque<Load>> = Mutex::new(VecDeque::new());
static LOADING: CheckedLock = CheckedLock::new();
static LOADS_DUE: AtomicBool = AtomicBool::new(false);

/// Starts the runtime, if nothing has yet.
///
/// The first use of any class does this too. Call it at the top of `main` to choose the moment, or
/// to get errors as a value instead of a panic.
///
/// Every class and category is attached first. Then the `#[load]` functions of classes run,
/// superclass first, and then those of categories. `after = ...` states an order; other ties are
/// broken by module and name, never by link order.
///
/// # Errors
/// - Mistakes that no single macro can see, such as an override with another signature. All are
///   reported together, nothing is attached, and every use of a class fails with the same error.
/// - Panics in `#[load]` functions. The other loads still run, and the runtime works.
pub fn load() -> Result<(), LoadError> {
    start()?;
    FIRST_LOADS.get().cloned().unwrap_or(Ok(()))
}

/// Attaches what was linked into the program, without running its loads.
pub(crate) fn attach_linked() -> &'static Result<(), LoadError> {
    ATTACHED.get_or_init(|| {
        builtin::register();
        attach_and_queue(inventory::iter::<Registration>.into_iter().collect())
    })
}

/// Attaches a batch, whole or not at all, and leaves its loads for [`load_after`].
pub(super) fn attach_and_queue(batch: Vec<&'static Registration>) -> Result<(), LoadError> {
    LOADS_DUE.store(true, Release);
    let loads = attach::attach(&batch)?;
    PENDING.lock().extend(loads);
    Ok(())
}

#[inline]
pub(crate) fn start() -> Result<InitState, LoadError> {
    if STARTED.is_done() && !LOADS_DUE.load(Acquire) { Ok(InitState::Done) } else { start_slowly() }
}

#[cold]
fn start_slowly() -> Result<InitState, LoadError> {
    let init_state = STARTED.run(InitState::Done, || {
        attach_linked().clone()?;
        let ((), outcome) = load_after(|| ());
        FIRST_LOADS.get_or_init(|| outcome);
        Ok(())
    })?;
    let cannot_wait = || LOADS_DUE.load(Acquire) && LOADING.lock(false).is_err();
    Ok(if init_state == InitState::Done && cannot_wait() {
        InitState::InProgress
    } else {
        init_state
    })
}

#[track_caller]
pub(crate) fn start_or_panic() {
    if let Err(error) = start() {
        panic!("{error}");
    }
}

/// Calls `bring_in`, which may [attach](attach_and_queue) a batch, and then runs the pending loads.
/// Threads take turns at this.
///
/// Inside a load, or on a thread that a load is waiting for, the turn is that load's: `bring_in`
/// runs at once, and the outer call gets to the new loads in time.
pub(super) fn load_after<T>(bring_in: impl FnOnce() -> T) -> (T, Result<(), LoadError>) {
    let turn = LOADING.lock(false);
    let brought = bring_in();
    (brought, turn.map_or(Ok(()), |_held| run_loads()))
}

fn run_loads() -> Result<(), LoadError> {
    let next = || PENDING.lock().pop_front();
    let panics = std::iter::from_fn(next).filter_map(|Load { class, run, source }| {
        let message = contain(|| run(class)).err()?;
        Some(format!("{source}: a `#[load]` of `{class}` panicked: {message}"))
    });
    let outcome = LoadError::from_problems(panics.collect());
    LOADS_DUE.store(false, Release);
    outcome
}
