use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn age(&self) -> u64 {
        #![fallible::fallible]
        3
    }
}

fn main() {}
