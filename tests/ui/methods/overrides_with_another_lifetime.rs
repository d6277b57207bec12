use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn name(&self, _: &'static str) {}
}

#[objc_class]
struct Puppy { base: Dog }

#[objc_methods]
impl Puppy {
    #[overrides]
    fn name(&self, _: &str) {}
}

fn main() {}
