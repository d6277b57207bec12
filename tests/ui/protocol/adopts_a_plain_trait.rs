use objc_core::prelude::*;

trait Pet {}

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Pet for Dog {}

fn main() {}
