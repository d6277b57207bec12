use objc_core::prelude::*;

fn extend(any: &Object, text: &str) -> &'static str {
    msg_send![any, shorten: &&(), text: text; for<'a, 'b> fn(&'a &'b (), &'b str) -> &'a str]
}

fn main() {}
