//! The lock of an `Ivar`.

use std::sync::Arc;

use crate::sync::checked_lock::CheckedLock;
use crate::threads::{Plain, check, spawn};

fn increment((claim, value): &(CheckedLock, Plain<u32>)) {
    let _held = claim.lock(true).expect("there is no cycle");
    value.set(value.get() + 1);
}

#[test]
fn two_updates_take_turns() {
    check(|| {
        let ivar = Arc::new((CheckedLock::new(), Plain::default()));
        let shared = Arc::clone(&ivar);
        let other = spawn(move || increment(&shared));
        increment(&ivar);
        other.join().unwrap();
        assert_eq!(ivar.1.get(), 2);
    });
}
