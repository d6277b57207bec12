use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn run_away(&self) -> ! { panic!() }
}

fn main() {}
