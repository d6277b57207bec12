use objc_core::prelude::*;

#[objc_class]
struct Dog {
    base: Object,
    name: std::rc::Rc<str>,
}

fn main() {}
