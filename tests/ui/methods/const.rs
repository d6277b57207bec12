use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    const fn sit(&self) {}
}

fn main() {}
