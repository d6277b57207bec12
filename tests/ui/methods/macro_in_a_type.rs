use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn paws(&self, paws: [u8; line!() as usize]) {}
}

fn main() {}
