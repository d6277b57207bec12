use objc_core::prelude::*;

#[objc_category(Tricks)]
impl Object {
    tricks: u32,
}

fn main() {}
