use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn shorten<'a, 'b>(&self, _: &'a &'b (), text: &'b str) -> &'a str { text }
}

fn extend(dog: &Dog, text: &str) -> &'static str {
    msg_send![dog, shorten: &&(), text: text]
}

fn main() {}
