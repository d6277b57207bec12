use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct View { base: LocalObject }

static VIEW: AssociatedKey<Id<View>> = AssociatedKey::new();

fn main() {
    Id::new(Object::new()).set_associated(&VIEW, Id::default());
}
