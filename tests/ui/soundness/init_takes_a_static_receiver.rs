use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[init]
    fn ready(&'static self) {}
}

fn main() {}
