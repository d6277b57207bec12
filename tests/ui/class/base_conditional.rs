use objc_core::prelude::*;

#[objc_class]
struct Dog {
    #[cfg(all())]
    base: Object,
}

fn main() {}
