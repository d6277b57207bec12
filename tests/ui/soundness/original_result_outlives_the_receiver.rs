use objc_core::prelude::*;

fn keep(_: &'static str) {}

fn main() {
    imp!(|_: &Object| -> &str { keep(original!()); "" });
}
