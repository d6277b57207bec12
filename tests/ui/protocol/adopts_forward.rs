use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Forward for Dog {
    fn does_not_recognize(&self, _: Sel) {}
}

fn main() {}
