use objc_core::prelude::*;

type Text<'a> = &'a str;

fn keep(_: &'static str) {}

fn main() {
    imp!(|_: &Object, text: Text| keep(text));
}
