use objc_core::prelude::*;

#[objc_class]
struct Dog {
    base: Object,
}

#[objc_methods]
impl Dog {
    fn leak<'a>(&'a self) -> &'static &'a () {
        &&()
    }
}

fn main() {}
