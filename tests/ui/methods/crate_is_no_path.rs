use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

#[objc_methods(crate = 3)]
impl Dog {}

fn main() {}
