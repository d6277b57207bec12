use objc_core::prelude::*;

fn main() {
    imp!(|_: &mut Object| {});
}
