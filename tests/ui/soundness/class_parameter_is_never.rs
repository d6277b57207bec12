use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[class_method]
    fn make(class: !) -> String { class }
}

fn main() {}
