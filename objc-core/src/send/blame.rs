//! Naming the patch in which a panic happened.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use crate::class::patched::PatchName;
use crate::unwind::message_of;

/// What comes before the name of the patch, in the text of a panic or an error.
pub(super) const WHILE_IN_PATCH: &str = " (while running the patch `";

/// Runs `body`, which is a part of `patch`.
#[inline(always)]
pub(super) fn in_patch<R>(patch: PatchName, body: impl FnOnce() -> R) -> R {
    // The panic goes on at once, so nothing sees what it has left half done.
    panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| blame(patch, panic))
}

/// The innermost patch is named. A payload that is not text passes unchanged.
#[cold]
fn blame(patch: PatchName, panic: Box<dyn Any + Send>) -> ! {
    match message_of(&*panic) {
        Some(message) if !message.contains(WHILE_IN_PATCH) => {
            panic!("{message}{WHILE_IN_PATCH}{patch}`)")
        }
        _ => panic::resume_unwind(panic),
    }
}
