use objc_core::prelude::*;

#[objc_class]
struct Dog(Object);

fn main() {}
