use objc_core::prelude::*;

fn name<'a>(any: &'a Object) -> &'a str {
    msg_send![any, name => &'a str]
}

fn main() {}
