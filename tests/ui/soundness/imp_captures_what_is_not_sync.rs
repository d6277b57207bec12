use objc_core::prelude::*;

fn body(count: std::cell::Cell<u32>) -> Imp {
    imp!(|_: &Object| count.set(1))
}

fn main() {}
