use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn echo<'a>(&self, text: &'a str) -> &'a str { text }
}

fn echo(dog: &Dog, text: &str) -> &'static str {
    msg_send![dog, echo: text]
}

fn main() {}
