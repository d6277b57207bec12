use objc_core::prelude::*;

#[objc_protocol]
#[fallible::replace(u8 String)]
trait Aged {
    fn age(&self) -> u8;
}

fn main() {}
