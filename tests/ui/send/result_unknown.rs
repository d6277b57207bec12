use objc_core::prelude::*;

fn send(any: &Object) {
    let _age = msg_send![any, age];
}

fn main() {}
