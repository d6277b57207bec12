//! Running user code that may panic, where the runtime must go on.

use std::any::Any;
use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

/// Keeps the first panic of a series of steps that must all run.
#[derive(Default)]
pub(crate) struct Unwinding(Option<Box<dyn Any + Send>>);

impl Unwinding {
    #[inline]
    pub(crate) fn run(&mut self, step: impl FnOnce()) {
        if let Err(panic) = panic::catch_unwind(AssertUnwindSafe(step)) {
            self.keep(panic);
        }
    }

    #[cold]
    fn keep(&mut self, panic: Box<dyn Any + Send>) {
        if self.0.is_none() {
            self.0 = Some(panic);
        } else {
            discard(panic);
        }
    }

    #[inline]
    pub(crate) fn resume(self) {
        if let Some(panic) = self.0 {
            panic::resume_unwind(panic);
        }
    }
}

/// Runs `hook`, and returns what its panic said.
pub(crate) fn contain(hook: impl FnOnce()) -> Result<(), Arc<str>> {
    panic::catch_unwind(AssertUnwindSafe(hook)).map_err(|panic| {
        let message = message_of(&*panic).unwrap_or("(a payload that is not text)").into();
        discard(panic);
        message
    })
}

/// What a panic said, if its payload is text.
pub(crate) fn message_of(panic: &(dyn Any + Send)) -> Option<&str> {
    let owned = || panic.downcast_ref::<String>().map(String::as_str);
    panic.downcast_ref::<&str>().copied().or_else(owned)
}

/// A payload's `Drop` is user code too.
fn discard(panic: Box<dyn Any + Send>) {
    mem::forget(panic::catch_unwind(AssertUnwindSafe(|| drop(panic))));
}
