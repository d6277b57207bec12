use objc_core::prelude::*;

#[objc_class(extends = Object)]
struct Dog {
    base: Object,
}

fn main() {}
