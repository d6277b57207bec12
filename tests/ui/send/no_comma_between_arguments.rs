use objc_core::prelude::*;

fn send(any: &Object) {
    msg_send![any, fetch: "ball" times: 2];
}

fn main() {}
