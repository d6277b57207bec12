use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn eat(&self, _grams: u32) {}
}

#[objc_class]
struct Puppy { base: Dog }

#[objc_methods]
impl Puppy {
    #[overrides]
    fn eat(&self, _grams: u64) {}
}

fn main() {}
