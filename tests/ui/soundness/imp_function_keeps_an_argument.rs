use objc_core::prelude::*;

fn keep(_: &Object, _: &'static str) {}

fn main() {
    imp!(keep as fn(&Object, &str));
}
