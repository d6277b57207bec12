use objc_core::prelude::*;

fn send(any: &Object) {
    msg_send![any, age; unsafe fn() -> u32];
}

fn main() {}
