use objc_core::prelude::*;

#[objc_class]
struct Dog {
    base: Object,
    #[property(readonly)]
    age: Ivar<u32>,
}

fn grow(dog: &Dog) {
    dog.set_age(1);
}

fn main() {}
