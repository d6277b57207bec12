//! Start-up: attach everything that was linked in, then run the loads.
//!
//! Attaching runs no user code, so a plain `OnceLock` guards it. The loads run behind a [`Gate`]
//! that stands before every class's, so other threads wait for them and the loading thread does not.

use std::collections::VecDeque;
use std::sync::OnceLock;

use parking_lot::Mutex;

use super::attach::{self, Load};
use super::descriptor::Registration;
use super::error::{LoadError, contain};
use crate::sync::claim::Claim;
use crate::sync::gate::{Gate, Passage};

static ATTACHED: OnceLock<Result<(), LoadError>> = OnceLock::new();
static STARTED: Gate<LoadError> = Gate::new();
static FIRST_LOADS: OnceLock<Result<(), LoadError>> = OnceLock::new();

/// The loads that have yet to run, and the claim of the thread that runs them.
static PENDING: Mutex<VecDeque<Load>> = Mutex::new(VecDeque::new());
static LOADING: Claim = Claim::new();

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
        crate::value::builtin::register();
        attach_and_queue(inventory::iter::<Registration>.into_iter().collect())
    })
}

/// Attaches a batch, whole or not at all, and leaves its loads for [`run_loads`].
pub(crate) fn attach_and_queue(batch: Vec<&'static Registration>) -> Result<(), LoadError> {
    let loads = attach::attach(&batch)?;
    PENDING.lock().extend(loads);
    Ok(())
}

#[inline]
pub(crate) fn start() -> Result<Passage, LoadError> {
    if STARTED.is_open() { Ok(Passage::Open) } else { start_slowly() }
}

#[cold]
fn start_slowly() -> Result<Passage, LoadError> {
    STARTED.pass(Passage::Open, || {
        attach_linked().clone()?;
        let outcome = run_loads();
        FIRST_LOADS.get_or_init(|| outcome);
        Ok(())
    })
}

#[track_caller]
pub(crate) fn start_or_panic() {
    if let Err(error) = start() {
        panic!("{error}");
    }
}

/// Runs the pending loads. Inside a load it does nothing: the outer call gets to them in turn.
pub(crate) fn run_loads() -> Result<(), LoadError> {
    let Ok(_held) = LOADING.take(false) else { return Ok(()) };
    let next = || PENDING.lock().pop_front();
    let panics = std::iter::from_fn(next).filter_map(|Load { class, run, source }| {
        let message = contain(|| run(class)).err()?;
        Some(format!("{source}: a `#[load]` of `{class}` panicked: {message}"))
    });
    LoadError::from_problems(panics.collect())
}
