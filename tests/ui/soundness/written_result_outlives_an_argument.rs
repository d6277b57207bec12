use objc_core::prelude::*;

fn echo(any: &Object, text: &str) -> &'static str {
    msg_send![any, echo: text; for<'a> fn(&'a str) -> &'a str]
}

fn main() {}
