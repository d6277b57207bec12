use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[selector("wagTail")]
    fn wag(&self, speed: f64) {}
}

fn main() {}
