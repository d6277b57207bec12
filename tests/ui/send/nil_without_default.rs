use objc_core::prelude::*;

fn send(any: Option<Id<Object>>) -> Class {
    msg_send![any, owner]
}

fn main() {}
