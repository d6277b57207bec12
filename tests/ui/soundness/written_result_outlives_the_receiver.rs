use objc_core::prelude::*;

fn name(any: &Object) -> &'static str {
    msg_send![any, name; fn() -> &str]
}

fn main() {}
