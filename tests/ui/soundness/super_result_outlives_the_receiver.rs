use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object, name: String }

#[objc_methods]
impl Dog {
    fn name(&self) -> &str { &self.name }
}

#[objc_class]
struct Pup { base: Dog }

#[objc_methods]
impl Pup {
    fn alias(&self) -> &'static str { msg_send![super(self), name] }
}

fn main() {}
