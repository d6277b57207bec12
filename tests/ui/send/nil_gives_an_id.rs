use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn twin(&self) -> Id<Dog> { Id::default() }
}

fn main() {
    msg_send![None::<Id<Dog>>, twin];
}
