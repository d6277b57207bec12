use objc_core::prelude::*;

fn give(any: &Object, text: &str) {
    any.perform::<()>(sel!(keep:), (text,)).unwrap();
}

fn main() {}
