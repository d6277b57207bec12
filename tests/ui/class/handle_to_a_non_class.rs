use objc_core::prelude::*;

fn main() {
    Id::new(String::new());
}
