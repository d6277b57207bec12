use objc_core::prelude::*;

#[objc_category(Tricks)]
impl String {
    pub fn shout(&self) {}
}

fn main() {}
