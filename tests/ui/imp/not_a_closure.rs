use objc_core::prelude::*;

fn main() {
    imp!(bark);
}
