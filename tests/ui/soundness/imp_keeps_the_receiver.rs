use objc_core::prelude::*;

fn keep(_: &'static Object) {}

fn main() {
    imp!(|this: &Object| keep(this));
}
