use objc_core::prelude::*;

struct Bone;

#[objc_class]
struct Dog {
    base: Object,
    #[property]
    bone: Ivar<Bone>,
}

fn main() {}
