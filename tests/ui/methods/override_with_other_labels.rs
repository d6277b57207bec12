use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn fetch(&self, _thing: &str, _times: u32) {}
}

#[objc_class]
struct Puppy { base: Dog }

#[objc_methods]
impl Puppy {
    fn fetch(&self, _thing: &str, _count: u32) {}
}

fn main() {}
