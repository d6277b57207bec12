use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object, age: u32 }

fn grow(dog: &mut Id<Dog>) {
    dog.age += 1;
}

fn main() {}
