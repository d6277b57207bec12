use objc_core::prelude::*;

#[objc_class]
#[repr(packed)]
struct Dog {
    base: Object,
}

fn main() {}
