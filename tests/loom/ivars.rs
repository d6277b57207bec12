//! The lock of an `Ivar`.

use std::sync::Arc;

use crate::sync::claim::Claim;
use crate::threads::{Plain, check, spawn};

fn increment((claim, value): &(Claim, Plain<u32>)) {
    let _held = claim.take(true).expect("there is no cycle");
    value.set(value.get() + 1);
}

#[test]
fn two_updates_take_turns() {
    check(|| {
        let ivar = Arc::new((Claim::new(), Plain::default()));
        let shared = Arc::clone(&ivar);
        let other = spawn(move || increment(&shared));
        increment(&ivar);
        other.join().unwrap();
        assert_eq!(ivar.1.get(), 2);
    });
}
