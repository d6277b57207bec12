use objc_core::prelude::*;

#[objc_class]
struct Dog {
    base: Object,
    #[property]
    #[property]
    age: Ivar<u32>,
}

fn main() {}
