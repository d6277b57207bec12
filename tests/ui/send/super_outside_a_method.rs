use objc_core::prelude::*;

fn send(any: &Object) {
    msg_send![super(any), speak => ()];
}

fn main() {}
