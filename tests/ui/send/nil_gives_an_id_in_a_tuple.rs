use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

fn twins(any: Option<&Object>) {
    msg_send![any, twins => (u8, Id<Dog>, Box<[Id<Dog>; 2]>)];
}

fn main() {}
