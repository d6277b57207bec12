use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

fn unwrap(dog: Id<Dog>) -> Dog {
    *dog
}

fn main() {}
