use objc_core::prelude::*;

#[objc_protocol]
trait Pet {
    fn name(&self) -> &str;
}

fn name(pet: Id<dyn Pet>) -> &'static str {
    msg_send![pet, name]
}

fn main() {}
