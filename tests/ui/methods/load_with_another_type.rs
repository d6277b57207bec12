use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[load]
    fn at_start(_name: String) {}
}

fn main() {}
