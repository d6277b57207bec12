use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn pick<'a, 'b: 'a>(&self, a: &'a str, b: &'b str) -> &'a str { b }
}

fn main() {}
