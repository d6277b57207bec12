use objc_core::prelude::*;

type Forever = &'static Dog;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn sit(self: Forever) {}
}

fn main() {}
