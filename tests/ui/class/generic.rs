use objc_core::prelude::*;

#[objc_class]
struct Dog<T> {
    base: Object,
    toy: T,
}

fn main() {}
