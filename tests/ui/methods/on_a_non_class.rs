use objc_core::prelude::*;

struct Dog;

#[objc_methods]
impl Dog {
    fn sit(&self) {}
    fn stay(&self) {}
}

fn main() {}
