use objc_core::prelude::*;

#[objc_methods]
struct Dog;

fn main() {}
