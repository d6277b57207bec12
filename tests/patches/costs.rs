//! What patches allocate. The allocator counts for each thread.

use std::env;

use allocation_counter::measure;
use objc_core::prelude::*;

use crate::fixtures::{Marked, Subject, says, wraps};
use crate::support::in_own_process;

#[test]
fn memory_is_flat_over_many_replacements() {
    in_own_process(|| {
        let it = Subject::new();
        let replace = || {
            let mut patch = it.wrapping("x").after("other");
            let class = patch.define_class("Redefined", it.class).unwrap();
            patch.add_ivar::<u32>(class, "count").unwrap();
            let patch = patch.add_protocol(class, Protocol::of::<dyn Marked>());
            patch.add_method(class, sel!(a), wraps("y")).apply().unwrap().forever();
            assert_eq!(msg_send![class.instantiate().unwrap(), a => String], "y(x(a))");
        };
        (0..100).for_each(|_| replace());
        let count = if env::var_os("OBJC_CORE_SANITIZED").is_some() { 1000 } else { 100_000 };
        let kept = measure(|| (0..count).for_each(|_| replace())).bytes_current;
        assert!(kept < 1000, "{kept} bytes");
    });
}

#[test]
fn the_work_for_each_method_does_not_grow_with_the_patch() {
    let bytes_for_each = |count: u64| {
        let it = Subject::new();
        let selectors = (0..count).map(|n| Sel::new(&format!("of_{count}_{n}")));
        let add =
            |patch: objc_core::Patch, selector| patch.add_method(it.class, selector, says(""));
        let patch = selectors.fold(it.patch("x"), add);
        measure(|| drop(patch.apply().unwrap())).bytes_total / count
    };
    assert!(bytes_for_each(10_000) < 2 * bytes_for_each(100));
}
