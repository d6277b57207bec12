use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[load]
    #[class_method]
    fn at_start(_: Class) {}
}

fn main() {}
