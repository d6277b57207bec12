use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[overrides]
    fn sit(&self) {}
}

fn main() {}
