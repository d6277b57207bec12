use objc_core::prelude::*;

#[macro_export]
macro_rules! tricks { () => { fn sit(&self) {} } }

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    tricks!();
}

fn main() {}
