use objc_core::prelude::*;

fn send(any: &Object) {
    let _ = any.perform::<()>(sel!(eat:), 5u32);
}

fn main() {}
