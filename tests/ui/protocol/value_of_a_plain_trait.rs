use objc_core::prelude::*;

fn main() {
    Protocol::of::<dyn Send>();
}
