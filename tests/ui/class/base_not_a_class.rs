use objc_core::prelude::*;

#[objc_class]
struct Dog {
    base: String,
}

fn main() {}
