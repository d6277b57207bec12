use objc_core::prelude::*;

#[objc_protocol]
trait Pet {
    fn sit(&self) {}
}

fn main() {}
