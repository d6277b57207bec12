use objc_core::prelude::*;

fn main() {
    imp!(|_: &Object, text: &str| -> &str { text });
}
