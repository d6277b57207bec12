use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

fn main() {
    let _: Id<Dog> = Id::upcast(Id::new(Object::new()));
}
