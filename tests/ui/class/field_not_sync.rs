use objc_core::prelude::*;

#[objc_class]
struct Dog {
    base: Object,
    age: std::cell::Cell<u32>,
}

fn main() {}
