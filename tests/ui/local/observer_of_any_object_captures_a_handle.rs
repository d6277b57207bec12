use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct View { base: LocalObject }

fn main() {
    let view = Id::new(View::default());
    let _ = Id::new(Object::new()).observe("title", move |_| drop(view.clone()));
}
