use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[dealloc]
    fn last_words(&mut self) {}
}

fn main() {}
