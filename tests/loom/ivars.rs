//! The lock of an `Ivar`.

use std::sync::Arc;

use crate::sync::checked_lock::{CheckedLock, LockError};
use crate::threads::{Plain, check_bounded, spawn};

struct Ivar {
    lock: CheckedLock,
    value: Plain<u32>,
}

impl Ivar {
    fn new() -> Self {
        Self { lock: CheckedLock::new(), value: Plain::default() }
    }

    fn get(&self) -> u32 {
        let _guard = self.lock.read().expect("there is no cycle");
        self.value.get()
    }

    fn increment(&self) {
        let _guard = self.lock.write().expect("there is no cycle");
        self.value.set(self.value.get() + 1);
    }
}

/// Races `other` against an update on this thread, and returns the value at the end.
fn against_an_update(other: fn(&Ivar)) -> u32 {
    let ivar = Arc::new(Ivar::new());
    let shared = Arc::clone(&ivar);
    let other = spawn(move || other(&shared));
    ivar.increment();
    other.join().unwrap();
    ivar.value.get()
}

/// Runs `body` on two threads, each with the two ivars in another order.
fn in_either_order<T: 'static>(body: fn(&Ivar, &Ivar) -> T) -> [T; 2] {
    let ivars = Arc::new([Ivar::new(), Ivar::new()]);
    let shared = Arc::clone(&ivars);
    let other = spawn(move || body(&shared[1], &shared[0]));
    [body(&ivars[0], &ivars[1]), other.join().unwrap()]
}

#[test]
fn two_updates_take_turns() {
    check_bounded(|| assert_eq!(against_an_update(Ivar::increment), 2));
}

#[test]
fn neither_a_first_read_nor_a_later_one_overlaps_an_update() {
    check_bounded(|| assert_eq!(against_an_update(|ivar| assert!(ivar.get() <= ivar.get())), 1));
}

#[test]
fn a_read_with_no_slot_does_not_overlap_an_update() {
    check_bounded(|| {
        let updates = against_an_update(|ivar| {
            let another = CheckedLock::new();
            let _in_the_only_slot = another.read().unwrap();
            assert!(ivar.get() <= 1);
        });
        assert_eq!(updates, 1);
    });
}

#[test]
fn a_nested_read_goes_before_the_update_that_waits_for_it() {
    check_bounded(|| {
        let updates = against_an_update(|ivar| {
            let _outer = ivar.lock.read().unwrap();
            assert_eq!(ivar.value.get(), ivar.get());
        });
        assert_eq!(updates, 1);
    });
}

#[test]
fn reads_in_either_order_both_finish() {
    check_bounded(|| {
        let values = in_either_order(|first, second| {
            let _outer = first.lock.read().unwrap();
            second.get()
        });
        assert_eq!(values, [0, 0]);
    });
}

#[test]
fn of_two_updates_that_wait_for_each_others_reads_at_most_one_is_refused() {
    check_bounded(|| {
        let errors = in_either_order(|first, second| {
            let _outer = first.lock.read().unwrap();
            second.lock.write().err()
        });
        assert!(errors.contains(&None));
        assert!(errors.into_iter().flatten().all(|error| error == LockError::Deadlock));
    });
}
