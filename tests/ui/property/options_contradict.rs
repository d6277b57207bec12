use objc_core::prelude::*;

#[objc_class]
struct Dog {
    base: Object,
    #[property(readonly, set = pub)]
    age: Ivar<u32>,
}

fn main() {}
