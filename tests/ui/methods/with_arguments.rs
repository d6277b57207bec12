use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods(Tricks)]
impl Dog {
    fn sit(&self) {}
}

fn main() {}
