use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn eat<T>(&self, food: T) {}
}

fn main() {}
