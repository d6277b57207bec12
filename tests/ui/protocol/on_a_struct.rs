use objc_core::prelude::*;

#[objc_protocol]
struct Pet;

fn main() {}
