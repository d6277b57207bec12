use objc_core::prelude::*;

fn take(any: &Object) -> Box<dyn ToString> {
    msg_send![any, name; fn() -> Box<dyn ToString + '_>]
}

fn main() {}
