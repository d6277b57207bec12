use objc_core::prelude::*;

#[objc_protocol]
trait Pet {
    fn name(&self) -> String;
}

fn main() {
    let _: Id<dyn Pet> = Id::upcast(Id::new(Object::new()));
}
