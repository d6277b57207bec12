use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn keep(&self, _: &'static str) {}
}

fn give(dog: &Dog, text: &str) {
    msg_send![dog, keep: text];
}

fn main() {}
