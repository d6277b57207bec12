//! Which bundle's `#[load]` this thread is running. What a load changes belongs to its bundle's patch.

use std::cell::Cell;
use std::mem::DropGuard;

use super::patched::Version;

thread_local! {
    static LOADING: Cell<Option<Version>> = const { Cell::new(None) };
}

/// The patch of the bundle whose load is running.
#[inline]
pub(crate) fn current() -> Option<Version> {
    if cfg!(feature = "bundles") { LOADING.get() } else { None }
}

/// Runs `body` as a load of `bundle`. `None` is for a hook that a load merely sets off, such as a
/// class's `#[initialize]`, whose changes must outlast the bundle.
#[inline]
pub(crate) fn run_as<T>(bundle: Option<Version>, body: impl FnOnce() -> T) -> T {
    if !cfg!(feature = "bundles") {
        return body();
    }
    let _outer = DropGuard::new(LOADING.replace(bundle), |outer| LOADING.set(outer));
    body()
}
