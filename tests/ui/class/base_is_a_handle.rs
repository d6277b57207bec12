use objc_core::prelude::*;

#[objc_class]
struct Dog {
    base: Id<Object>,
}

fn main() {}
