use objc_core::prelude::*;

fn main() {
    sel!(fetch:times);
}
