use objc_core::prelude::*;

#[deny(unused_must_use)]
fn ask(dog: &Dog) {
    dog.age();
}

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[must_use]
    fn age(&self) -> u32 { 3 }
}

fn main() {}
