use objc_core::prelude::*;

#[objc_protocol]
trait Pet {
    const LEGS: u32;
}

fn main() {}
