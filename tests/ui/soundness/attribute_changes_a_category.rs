use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

#[objc_category(Aged)]
#[fallible::replace(u8 u64)]
impl Dog {
    pub fn age(&self) -> u8 { 3 }
}

fn main() {}
