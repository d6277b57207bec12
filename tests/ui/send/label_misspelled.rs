use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn fetch(&self, thing: &str, times: u32) -> usize { thing.len() * times as usize }
}

fn send(dog: &Dog) {
    msg_send![dog, fetch: "ball", count: 2];
}

fn main() {}
