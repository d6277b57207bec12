use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[class_method]
    fn make(_: Class) -> String { String::new() }
}

#[objc_category(Making)]
impl Dog {
    #[class_method]
    #[overrides]
    fn make(class: !) -> String { class }
}

fn main() {}
