use objc_core::prelude::*;

fn main() {
    imp!(|_: &Object| 3u32);
}
