use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

fn twin(any: Weak<Object>) -> Id<Dog> {
    msg_send![any, twin]
}

fn main() {}
