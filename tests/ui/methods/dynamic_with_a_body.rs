use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[dynamic]
    fn age(&self) -> u32 { 3 }
}

fn main() {}
