use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[class_method]
    fn echo(_: Class, text: &str) -> &str { text }
}

fn main() {}
