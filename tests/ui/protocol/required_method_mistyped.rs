use objc_core::prelude::*;

#[objc_protocol]
trait Pet {
    fn name(&self) -> String;
}

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Pet for Dog {
    fn name(&self) -> u32 { 3 }
}

fn main() {}
