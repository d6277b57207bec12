use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[selector("wag tail")]
    fn wag(&self) {}
}

fn main() {}
