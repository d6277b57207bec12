use objc_core::prelude::*;

fn give(any: &Object, words: Vec<&str>) {
    msg_send![any, keep: words => ()];
}

fn main() {}
