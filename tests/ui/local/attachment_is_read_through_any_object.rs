use std::rc::Rc;

use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct View { base: LocalObject }

static TITLE: objc_core::AttachmentKey<Rc<str>> = objc_core::AttachmentKey::new();

fn main() {
    let view = Id::new(View::default());
    view.attach(&TITLE, Rc::default);
    view.as_object().attachment(&TITLE);
}
