use objc_core::prelude::*;

#[objc_protocol]
trait Pet {
    #[optional]
    fn sit(&self);
}

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Pet for Dog {
    fn stay(&self) {}
}

fn main() {}
