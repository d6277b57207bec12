use objc_core::prelude::*;

type Name<'a> = &'a str;

fn name(any: &Object, text: &'static str) -> &'static str {
    msg_send![any, name: text; fn(&str) -> Name]
}

fn main() {}
