use objc_core::prelude::*;

fn send(any: &Object) {
    msg_send![any, age; fn(&Object) -> u32];
}

fn main() {}
