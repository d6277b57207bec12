use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn sit(&self) {
        #![target_feature(enable = "avx2")]
    }
}

fn main() {}
