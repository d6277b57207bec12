use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_category]
impl Dog {
    fn sit(&self) {}
}

fn train(dog: &Dog) {
    dog.sit();
}

fn main() {}
