use objc_core::prelude::*;

fn main() {
    current_selector!();
}
