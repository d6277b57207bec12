use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn eat(&self, #[cfg(all())] grams: u32) {}
}

fn main() {}
