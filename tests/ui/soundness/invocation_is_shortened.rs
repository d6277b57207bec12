use objc_core::prelude::*;

fn shorten<'a>(invocation: Invocation<'static>) -> Invocation<'a> {
    invocation
}

fn main() {}
