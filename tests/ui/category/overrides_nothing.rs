use objc_core::prelude::*;

#[objc_category(Tricks)]
impl Object {
    #[overrides]
    fn sit(&self) {}
}

fn main() {}
