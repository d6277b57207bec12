use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[load]
    #[initialize]
    fn at_start() {}
}

fn main() {}
