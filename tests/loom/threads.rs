//! Running a model: its threads, their locals, and plain memory in which loom finds data races.
#![allow(unsafe_code)]

use std::any::Any;
use std::cell::RefCell;
use std::ptr;
use std::rc::Rc;
use std::thread::AccessError;

use loom::cell::UnsafeCell;
use loom::thread::JoinHandle;

/// Checks `model` under every schedule.
pub fn check(model: impl Fn() + Send + Sync + 'static) {
    check_within(None, model);
}

/// Checks `model` under every schedule that interrupts a running thread at most three times. This is
/// for threads that wait in loops, whose schedules have no end.
pub fn check_bounded(model: impl Fn() + Send + Sync + 'static) {
    check_within(Some(3), model);
}

fn check_within(preemptions: Option<usize>, model: impl Fn() + Send + Sync + 'static) {
    // The building blocks have statics, so models take turns.
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = TURN.lock().expect("no earlier model has failed");

    let mut builder = loom::model::Builder::new();
    builder.max_branches = 10_000;
    builder.preemption_bound = preemptions;
    builder.check(move || {
        crate::primitives::reset();
        with_locals(&model);
    });
}

pub fn spawn<T: 'static>(body: impl FnOnce() -> T + 'static) -> JoinHandle<T> {
    loom::thread::spawn(|| with_locals(body))
}

/// A value that only the code under test keeps free of data races.
#[derive(Default)]
pub struct Plain<T>(UnsafeCell<T>);

// SAFETY: loom runs one thread at a time, and fails the test on a race.
unsafe impl<T: Send> Sync for Plain<T> {}

impl<T: Copy> Plain<T> {
    pub fn get(&self) -> T {
        // SAFETY: as for `Sync`.
        self.0.with(|value| unsafe { *value })
    }

    pub fn set(&self, new: T) {
        // SAFETY: as for `Sync`.
        self.0.with_mut(|value| unsafe { *value = new });
    }
}

// Loom's own thread-locals cannot use each other while they are dropped, and the real ones do.
loom::thread_local!(static LOCALS: RefCell<Vec<(usize, Rc<dyn Any>)>> = RefCell::default());

macro_rules! thread_local {
    ($($(#[$doc:meta])* static $name:ident: $ty:ty = $first:expr;)*) => {$(
        static $name: crate::threads::Local<$ty> = crate::threads::Local(|| $first);
    )*};
}

pub struct Local<T>(pub fn() -> T);

impl<T: 'static> Local<T> {
    fn value(&'static self) -> Rc<T> {
        let key = ptr::from_ref(self).addr();
        let known = LOCALS.with(|all| all.borrow().iter().find(|it| it.0 == key).cloned());
        let (_, value) = known.unwrap_or_else(|| {
            let new = (key, Rc::new(self.0()) as Rc<dyn Any>);
            LOCALS.with(|all| all.borrow_mut().push(new.clone()));
            new
        });
        value.downcast().expect("a key has one type")
    }

    pub fn try_with<R>(&'static self, visit: impl FnOnce(&T) -> R) -> Result<R, AccessError> {
        Ok(visit(&self.value()))
    }
}

/// Runs `body`, and then drops the thread's locals, newest first.
fn with_locals<T>(body: impl FnOnce() -> T) -> T {
    let result = body();
    while LOCALS.with(|all| all.borrow_mut().pop()).is_some() {}
    result
}

pub fn thread_token() -> usize {
    LOCALS.with(|all| ptr::from_ref(all).addr())
}
