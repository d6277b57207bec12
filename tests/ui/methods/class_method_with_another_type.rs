use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[class_method]
    fn named(_name: String) {}
}

fn main() {}
