use objc_core::prelude::*;

fn send(any: &Object) {
    msg_send![any, eat: 1u8; fn(_)];
}

fn main() {}
