use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn sit(&self) {}
    #[selector("sit")]
    fn rest(&self) {}
}

fn train(dog: &Dog) {
    dog.rest();
}

fn main() {}
