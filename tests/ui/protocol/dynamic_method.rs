use objc_core::prelude::*;

#[objc_protocol]
trait Pet {
    #[dynamic]
    fn sit(&self);
}

fn main() {}
