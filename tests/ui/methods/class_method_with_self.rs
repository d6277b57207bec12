use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[class_method]
    fn kingdom(&self) {}
}

fn main() {}
