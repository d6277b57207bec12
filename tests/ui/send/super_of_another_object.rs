use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn greet(&self, other: &Object) { msg_send![super(other), speak] }
}

fn main() {}
