use objc_core::prelude::*;

fn send(any: &Object) {
    msg_send![super, speak];
}

fn main() {}
