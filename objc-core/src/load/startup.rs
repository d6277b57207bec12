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
//!
//! Registrations are collected by library constructors, so a program's own constructor may use the
//! runtime when only some have arrived. If `Object` has not, that use fails and start-up is put off.
//! Otherwise the rest are *latecomers*, which [`load`] attaches as a further batch.

use std::collections::{BTreeSet, VecDeque};
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use parking_lot::Mutex;

use super::attach::{self, Load};
use crate::class::descriptor::Registration;
use crate::class::error::LoadError;
use crate::object::header::Object;
use crate::object::traits::ObjcClass;
use crate::sync::checked_lock::CheckedLock;
use crate::sync::init_once::{InitOnce, InitState};

static ATTACHED: OnceLock<Result<(), LoadError>> = OnceLock::new();
static STARTED: InitOnce<LoadError> = InitOnce::new();
/// The panics in the program's own loads, for [`load`] to report.
static LOAD_PANICS: OnceLock<LoadError> = OnceLock::new();

/// The address of each registration that has been part of a batch, attached or refused.
static BATCHED: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
/// Why latecomers could not be attached.
static LATE_ERROR: OnceLock<LoadError> = OnceLock::new();

/// The loads that have yet to run, and the lock of the thread that runs them.
static PENDING: Mutex<VecDeque<RunLoads>> = Mutex::new(VecDeque::new());
static LOADING: CheckedLock = CheckedLock::new();
static LOADS_DUE: AtomicBool = AtomicBool::new(false);

type RunLoads = Box<dyn FnOnce() -> Vec<String> + Send>;

/// Starts the runtime, if nothing has yet.
///
/// The first use of any class does this too. Call it at the top of `main` to choose the moment, or
/// to get errors as a value instead of a panic.
///
/// Every class and category is attached first. Then the `#[load]` functions of classes run,
/// superclass first, and then those of categories. `after = ...` states an order; other ties are
/// broken by module and name, never by link order.
///
/// If the runtime was used before `main`, this attaches whatever had not been registered by then.
///
/// # Errors
/// - A call from a library constructor, before the classes are registered. A later call works.
/// - Mistakes that no single macro can see, such as an override with another signature. All are
///   reported together, nothing is attached, and every use of a class fails with the same error.
/// - Panics in `#[load]` functions. The other loads still run, and the runtime works.
pub fn load() -> Result<(), LoadError> {
    start_with_latecomers()?;
    LOAD_PANICS.get().cloned().map_or(Ok(()), Err)
}

/// Starts the runtime, and attaches any latecomers.
pub(crate) fn start_with_latecomers() -> Result<(), LoadError> {
    start()?;
    let ((), loads) = load_after(|| {
        let latecomers = next_batch(&mut BATCHED.lock());
        if !latecomers.is_empty()
            && let Err(error) = attach_and_queue(&latecomers)
        {
            LATE_ERROR.get_or_init(|| error);
        }
    });
    keep_panics(loads);
    LATE_ERROR.get().cloned().map_or(Ok(()), Err)
}

fn keep_panics(loads: Result<(), LoadError>) {
    if let Err(panics) = loads {
        LOAD_PANICS.get_or_init(|| panics);
    }
}

/// Attaches what was linked into the program, without running its loads.
pub(crate) fn attach_linked() -> Result<(), LoadError> {
    if let Some(outcome) = ATTACHED.get() {
        return outcome.clone();
    }
    require_registrations(inventory::iter::<Registration>)?;
    let attach = || attach_and_queue(&next_batch(&mut BATCHED.lock()));
    ATTACHED.get_or_init(attach).clone()
}

/// Fails if not even the root class has been registered.
fn require_registrations(
    registrations: impl IntoIterator<Item = &'static Registration>,
) -> Result<(), LoadError> {
    let is_root =
        |it: &_| matches!(it, Registration::Class(it) if ptr::eq(*it, Object::DESCRIPTOR));
    if registrations.into_iter().any(is_root) {
        return Ok(());
    }
    LoadError::from_problems(vec![
        "not even `Object` is registered: either this is a constructor that runs before `main`, and \
         must leave its use of classes until then, or the `inventory` crate, which collects them, \
         does not support this platform or linker set-up"
            .into(),
    ])
}

/// The registrations that have been in no batch yet.
fn next_batch(batched: &mut BTreeSet<usize>) -> Vec<&'static Registration> {
    let registrations = inventory::iter::<Registration>.into_iter();
    registrations.filter(|&it| batched.insert(ptr::from_ref(it).addr())).collect()
}

/// Runs `open_library`, and returns with its result the registrations that the library added.
#[cfg(feature = "bundles")]
pub(crate) fn registered_during<T>(
    open_library: impl FnOnce() -> T,
) -> (T, Vec<&'static Registration>) {
    // Held throughout, so that no other thread takes them for latecomers.
    let mut batched = BATCHED.lock();
    (open_library(), next_batch(&mut batched))
}

/// Attaches a batch, whole or not at all, and leaves its loads for [`load_after`].
fn attach_and_queue(batch: &[&'static Registration]) -> Result<(), LoadError> {
    announce_loads();
    let loads = attach::attach(batch, Vec::new(), None)?;
    queue(move || loads.iter().filter_map(Load::run).collect());
    Ok(())
}

/// Comes before a batch is attached, by rule 1.
pub(crate) fn announce_loads() {
    LOADS_DUE.store(true, Release);
}

/// Leaves the loads of a batch for [`load_after`]. `run` returns what went wrong with them.
pub(crate) fn queue(run: impl FnOnce() -> Vec<String> + Send + 'static) {
    PENDING.lock().push_back(Box::new(run));
}

#[inline]
pub(crate) fn start() -> Result<InitState, LoadError> {
    if STARTED.is_done() && !LOADS_DUE.load(Acquire) { Ok(InitState::Done) } else { start_slowly() }
}

#[cold]
fn start_slowly() -> Result<InitState, LoadError> {
    // Outside `STARTED`, which would keep for good the error of a use that came too early.
    attach_linked()?;
    let init_state = STARTED.run(InitState::Done, || {
        let ((), loads) = load_after(|| ());
        keep_panics(loads);
        Ok(())
    })?;
    let cannot_wait = || LOADS_DUE.load(Acquire) && LOADING.write_or_give_way().is_err();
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

/// Calls `bring_in`, which may [`queue`] loads, and then runs the pending loads.
/// Threads take turns at this.
///
/// Inside a load, or on a thread that a load is waiting for, the turn is that load's: `bring_in`
/// runs at once, and the outer call gets to the new loads in time.
pub(crate) fn load_after<T>(bring_in: impl FnOnce() -> T) -> (T, Result<(), LoadError>) {
    let turn = LOADING.write_or_give_way();
    let brought = bring_in();
    (brought, turn.map_or(Ok(()), |_held| run_loads()))
}

fn run_loads() -> Result<(), LoadError> {
    let next = || PENDING.lock().pop_front();
    let panics = std::iter::from_fn(next).flat_map(|run| run());
    let outcome = LoadError::from_panics(panics.collect());
    LOADS_DUE.store(false, Release);
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_inventory_is_reported_as_such() {
        let error = require_registrations([]).unwrap_err().to_string();
        assert!(error.contains("`inventory` crate") && error.contains("before `main`"), "{error}");
    }
}
