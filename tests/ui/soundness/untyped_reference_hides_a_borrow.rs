use objc_core::prelude::*;

fn give(any: &Object, words: &mut Vec<&str>) {
    msg_send![any, fill: words => ()];
}

fn main() {}
