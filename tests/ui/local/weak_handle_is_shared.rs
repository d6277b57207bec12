use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct View { base: LocalObject }

static LAST: Weak<View> = Weak::new();

fn main() {}
