use objc_core::prelude::*;

fn send(any: &Object) {
    msg_send![any, age; u32];
}

fn main() {}
