use objc_core::prelude::*;

macro_rules! age { () => { u32 } }

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn age(&self) -> age!() { 3 }
}

fn main() {}
