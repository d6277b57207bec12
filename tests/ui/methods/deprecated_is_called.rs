use objc_core::prelude::*;

#[deny(deprecated)]
fn train(dog: &Dog) {
    dog.beg();
}

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[deprecated = "use `sit`"]
    fn beg(&self) {}
}

fn main() {}
