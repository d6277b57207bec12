use objc_core::prelude::*;

fn give<'a>(any: &Object, text: &'a str) {
    msg_send![any, keep: text; fn(&'a str)];
}

fn main() {}
