use objc_core::prelude::*;

#[objc_class]
#[fallible::replace(u8 String)]
struct Dog { base: Object, #[property] age: Ivar<u8> }

fn main() {}
