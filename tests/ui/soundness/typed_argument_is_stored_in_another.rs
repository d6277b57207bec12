use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn push<'a>(&self, item: &'a str, list: &mut Vec<&'a str>) { list.push(item) }
}

fn push(dog: &Dog, item: &str, list: &mut Vec<&'static str>) {
    msg_send![dog, push: item, list: list];
}

fn main() {}
