use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

type __Class = u8;

#[objc_methods]
impl Dog {
    fn age(&self, _: __Class) {}
}

fn main() {}
