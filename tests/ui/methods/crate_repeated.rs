use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

#[objc_methods(crate = objc_core, crate = objc_core)]
impl Dog {}

fn main() {}
