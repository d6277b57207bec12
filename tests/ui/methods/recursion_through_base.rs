use objc_core::prelude::*;

#[objc_class]
struct Animal { base: Object }

#[objc_methods]
impl Animal {
    fn sound(&self) -> u32 { 0 }
}

#[objc_class]
struct Dog { base: Animal }

#[objc_methods]
impl Dog {
    fn sound(&self) -> u32 { self.base.sound() }
}

fn main() {}
