use objc_core::prelude::*;

#[objc_class]
enum Dog { Good }

fn main() {
    let _ = Dog::Good;
}
