use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

fn feed<T: objc_core::KindOf<Dog>>() {}

fn main() {
    feed::<Object>();
}
