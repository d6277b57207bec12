use objc_core::prelude::*;

fn send(any: &Object) {
    msg_send![
        any, (sel!(eat)):
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    ];
}

fn main() {}
