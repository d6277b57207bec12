use objc_core::prelude::*;

#[objc_class(after = String)]
struct Dog {
    base: Object,
}

fn main() {}
