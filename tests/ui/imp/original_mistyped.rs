use objc_core::prelude::*;

fn main() {
    imp!(|_: &Object, _: u32| original!("twice"));
}
