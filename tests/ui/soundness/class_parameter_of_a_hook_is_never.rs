use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[initialize]
    fn prepare(class: !) { class }
}

fn main() {}
