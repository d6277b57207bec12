use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn sit(&mut self) {}
}

fn train(dog: &mut Dog) {
    dog.sit();
}

fn main() {}
