use objc_core::prelude::*;

type Text<'a> = &'a str;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[class_method]
    fn echo(_: Class, text: &str) -> Text { text }
}

fn main() {}
