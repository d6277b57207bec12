use objc_core::prelude::*;

#[objc_protocol]
trait Pet {
    fn sit(&mut self);
}

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Pet for Dog {
    fn sit(&mut self) {}
}

fn main() {}
