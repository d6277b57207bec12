use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn sit(&self) where Self: Sync {}
}

fn main() {}
