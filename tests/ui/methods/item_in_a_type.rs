use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn sit(&self, _: [u8; { const N: usize = 1; N }]) {}
}

fn main() {}
