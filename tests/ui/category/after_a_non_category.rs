use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_category(Tricks, after = Dog)]
impl Dog {
    pub fn sit(&self) {}
}

fn main() {}
