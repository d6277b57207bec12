use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[property]
    fn set_age(&self, _age: u32) {}
}

fn main() {}
