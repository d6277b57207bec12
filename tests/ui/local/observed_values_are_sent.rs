use std::cell::RefCell;
use std::rc::Rc;

use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct View { base: LocalObject, #[property] title: RefCell<Rc<str>> }

fn main() {
    let any: Id<Object> = Id::upcast(Id::new(View::default()));
    let _ = any.observe(key!(View.title), |_| {});
}
