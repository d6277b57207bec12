//! What this thread is in the middle of, since getters and observers may make changes of their own.
//!
//! A change that an observer makes is told at once, inside that observer. At [`MAX_OBSERVER_DEPTH`]
//! it is *postponed* until the observer has returned, so that a long chain of observers needs no more
//! stack, and an endless one is stopped by [`MAX_POSTPONED_CHANGES`].

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::ptr::NonNull;

use crate::Object;
use crate::limits::{MAX_OBSERVER_DEPTH, MAX_POSTPONED_CHANGES};

thread_local! {
    static NESTING: Cell<Nesting> = const { Cell::new(Nesting { depth: 0, reading: None }) };
    /// How many changes have been postponed since the outermost call began.
    static POSTPONED_COUNT: Cell<usize> = const { Cell::new(0) };
    /// It has no destructor, so that it works while a thread exits. It is freed whenever it empties.
    static POSTPONED: ManuallyDrop<RefCell<VecDeque<Postponed>>> =
        const { ManuallyDrop::new(RefCell::new(VecDeque::new())) };
}

/// Tells one observer of a change.
type Postponed = Box<dyn FnOnce()>;

#[derive(Clone, Copy)]
struct Nesting {
    /// How many calls to getters and observers are under way.
    depth: usize,
    /// Set if the innermost of them is to a getter.
    reading: Option<Reading>,
}

/// Says for whom a getter is being called, by their numbers.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub(super) channel: u64,
    pub(super) observer: u64,
}

/// Tells a thread from the others that are running.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Thread(NonZeroUsize);

pub(super) fn this_thread() -> Thread {
    NESTING.with(|nesting| Thread(NonNull::from(nesting).addr()))
}

/// Whether this thread is inside an observer, or inside a getter that was called for one.
pub(super) fn is_nested() -> bool {
    NESTING.get().depth > 0
}

/// For whom this thread is calling a getter, if it is.
pub(super) fn reading() -> Option<Reading> {
    NESTING.get().reading
}

/// Runs `call` one level deeper. It calls getters if `reading` is set, and otherwise an observer.
#[inline]
pub(super) fn nested<R>(reading: Option<Reading>, call: impl FnOnce() -> R) -> R {
    struct Restore(Nesting);

    impl Drop for Restore {
        #[inline]
        fn drop(&mut self) {
            NESTING.set(self.0);
            if self.0.depth == 0 {
                POSTPONED_COUNT.set(0);
            }
        }
    }

    let outer = Restore(NESTING.get());
    NESTING.set(Nesting { depth: outer.0.depth + 1, reading });
    call()
}

/// Whether a change that is made now must be told through [`postpone`].
#[inline]
pub(super) fn must_postpone() -> bool {
    NESTING.get().depth >= MAX_OBSERVER_DEPTH
}

pub(super) fn postpone(tell: impl FnOnce() + 'static) {
    POSTPONED.with(|postponed| postponed.borrow_mut().push_back(Box::new(tell)));
}

/// Tells what has been postponed, and what that leads to.
#[inline]
pub(super) fn tell_postponed(panic: &mut FirstPanic) {
    if POSTPONED_COUNT.get() == 0 {
        return;
    }
    while let Some(tell) = POSTPONED.with(|postponed| postponed.borrow_mut().pop_front()) {
        panic.catch(tell);
    }
    POSTPONED.with(|postponed| postponed.take());
}

/// Counts a change to `key` of `object` before it is made, and panics if it is one too many.
#[inline]
pub(super) fn admit_change(object: &Object, key: &str) {
    if must_postpone() || POSTPONED_COUNT.get() > MAX_POSTPONED_CHANGES {
        admit_deep_change(object, key);
    }
}

#[cold]
fn admit_deep_change(object: &Object, key: &str) {
    // A getter cannot be postponed, so getters that set each other's keys go on nesting.
    const MAX_DEPTH_WITH_GETTERS: usize = MAX_OBSERVER_DEPTH + 8;

    let earlier = POSTPONED_COUNT.get();
    if earlier < MAX_POSTPONED_CHANGES && NESTING.get().depth < MAX_DEPTH_WITH_GETTERS {
        return POSTPONED_COUNT.set(earlier + 1);
    }
    let message = format!(
        "observers keep triggering each other, and now change {key:?} of `{}`; the limit is \
         {MAX_POSTPONED_CHANGES} changes (`MAX_POSTPONED_CHANGES`), so have an observer set a key \
         only if its value would differ",
        object.class()
    );
    // Each level tells its other observers as it unwinds. Their changes are refused too, quietly.
    POSTPONED_COUNT.set(usize::MAX);
    if earlier == usize::MAX {
        panic::resume_unwind(Box::new(message));
    }
    panic!("{message}")
}

/// Keeps the first panic of several steps, so that one observer's panic costs no other its notice.
#[derive(Default)]
pub(super) struct FirstPanic(Option<Box<dyn Any + Send>>);

impl FirstPanic {
    #[inline]
    pub(super) fn catch(&mut self, step: impl FnOnce()) {
        if let Err(panic) = panic::catch_unwind(AssertUnwindSafe(step)) {
            self.0.get_or_insert(panic);
        }
    }

    #[inline]
    pub(super) fn resume(self) {
        if let Some(panic) = self.0 {
            panic::resume_unwind(panic);
        }
    }
}
