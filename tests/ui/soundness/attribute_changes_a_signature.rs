use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[fallible::fallible]
    fn age(&self) -> u64 { 3 }
}

fn main() {}
