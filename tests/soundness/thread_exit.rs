//! The runtime, used from the destructors of thread-locals, before and after its own have run.

use std::cell::RefCell;
use std::sync::Arc;
use std::thread;

use objc_core::prelude::*;

use crate::fixtures::{Dog, OnDrop, handler, owner};
use crate::support::{DropCounter, watchdog};

/// Touches everything that has state for each thread, and adds two to `drops`.
fn use_the_runtime(drops: &DropCounter) {
    let (dog, guard) = (Id::new(Dog::default()), Arc::new(Ivar::new(None)));
    let captures = (drops.token(), Arc::clone(&guard));
    let body = imp!(|_: &Dog| -> usize {
        let (_, guard) = &captures;
        drop(guard.take());
        original!() + 1
    });
    guard.set(Some(dog.intercept(sel!(number), body).unwrap()));
    let relay = handler(move |it| it.forward_to(&dog));
    assert_eq!([(); 2].map(|()| msg_send![relay, number => usize]), [9, 8]);
    drop((0..200).fold(owner(drops.token()), |next, _| owner(next)));
}

/// Runs `before` and `after` on a new thread, around setting up a destructor that uses the runtime.
fn assert_a_destructor_works(before: fn(&DropCounter), after: fn(&DropCounter)) {
    thread_local!(static LAST_WORDS: RefCell<Option<Box<dyn Send>>> = const { RefCell::new(None) });

    let drops = DropCounter::new();
    let at_exit = drops.clone();
    let body = move || {
        before(&DropCounter::new());
        LAST_WORDS.set(Some(Box::new(OnDrop(move || use_the_runtime(&at_exit)))));
        after(&DropCounter::new());
    };
    watchdog(|| thread::spawn(body).join().unwrap());
    assert_eq!(drops.count(), 2);
}

#[test]
fn a_destructor_may_be_the_threads_first_use() {
    assert_a_destructor_works(|_| {}, |_| {});
}

#[test]
fn a_destructor_may_be_older_than_the_runtimes_own() {
    assert_a_destructor_works(|_| {}, use_the_runtime);
}

#[test]
fn a_destructor_may_be_newer_than_the_runtimes_own() {
    assert_a_destructor_works(use_the_runtime, |_| {});
}
