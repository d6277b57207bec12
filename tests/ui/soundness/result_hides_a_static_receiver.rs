use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

type Forever<'a> = &'static &'a ();

#[objc_methods]
impl Dog {
    fn leak(&self, _: &str) -> Forever { &&() }
}

fn main() {}
