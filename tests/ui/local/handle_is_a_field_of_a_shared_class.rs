use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct View { base: LocalObject }

#[objc_class]
struct Document { base: Object, view: Id<View> }

fn main() {}
