use objc_core::prelude::*;

#[objc_protocol]
trait Pet {
    fn name(&self) -> String;
}

#[objc_class]
struct Dog { base: Object }

impl Pet for Dog {}

fn main() {}
