use objc_core::prelude::*;

fn keep(_: &'static str) {}

fn main() {
    imp!(|_: &Object, text: &str| keep(text));
}
