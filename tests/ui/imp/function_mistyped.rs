use objc_core::prelude::*;

fn bark(_: &Object, _: u32) {}

fn main() {
    imp!(bark as fn(&Object, u64));
}
