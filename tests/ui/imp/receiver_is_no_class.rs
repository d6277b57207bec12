use objc_core::prelude::*;

fn main() {
    imp!(|_: &String| {});
}
