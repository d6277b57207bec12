use objc_core::prelude::*;

fn send(any: &Object) {
    msg_send![any, ("speak") => ()];
}

fn main() {}
