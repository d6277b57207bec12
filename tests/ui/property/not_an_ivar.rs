use objc_core::prelude::*;

#[objc_class]
struct Dog {
    base: Object,
    #[property]
    age: u32,
}

fn main() {}
