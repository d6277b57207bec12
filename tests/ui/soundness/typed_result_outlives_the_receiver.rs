use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object, name: String }

#[objc_methods]
impl Dog {
    fn name(&self) -> &str { &self.name }
}

fn name(dog: Id<Dog>) -> &'static str {
    msg_send![dog, name]
}

fn main() {}
