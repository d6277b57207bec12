use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[fallible::remove]
    fn name(&self) -> &'static u64 { &7 }
}

#[objc_category(Tags)]
impl Dog {
    #[selector("tag")]
    fn name(&self) -> usize { 16 }
}

fn main() {}
