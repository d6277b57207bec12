use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[selector("sitFor:")]
    fn sit(seconds: u32) {}
}

fn main() {}
