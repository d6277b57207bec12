use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object, name: String }

#[objc_methods]
impl Dog {
    fn name(&self) -> &str { &self.name }
}

fn name(dog: &Dog) -> &'static str {
    try_msg_send![dog, name => &'static str].unwrap()
}

fn main() {}
