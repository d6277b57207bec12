use objc_core::prelude::*;

fn peek(name: &Ivar<String>) -> &str {
    name.with(|name| name.as_str())
}

fn main() {}
