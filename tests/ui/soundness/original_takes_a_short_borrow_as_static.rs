use objc_core::prelude::*;

fn main() {
    imp!(|_: &Object, _: &'static str| original!(&String::new()));
}
