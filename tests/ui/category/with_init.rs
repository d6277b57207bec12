use objc_core::prelude::*;

#[objc_category(Tricks)]
impl Object {
    #[init]
    fn ready(&self) {}
}

fn main() {}
