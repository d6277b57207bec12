use objc_core::prelude::*;

fn give(any: &Object, text: &str) {
    msg_send![any, keep: Box::new(text); fn(Box<dyn ToString>)];
}

fn main() {}
