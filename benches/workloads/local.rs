//! Objects that stay on one thread, beside `Rc`.

use std::rc::Rc;

use objc_core::prelude::*;

use super::classes::{Plain, object};
use super::objects::keep;
use super::{Suite, leak};

#[objc_class]
#[derive(Default)]
struct Cursor {
    base: LocalObject,
    bias: i64,
}

#[objc_methods]
impl Cursor {
    fn step(&self, x: i64) -> i64 {
        x + self.bias
    }
}

pub fn add(suite: &mut Suite) {
    let row = "local_send";
    let cursor = object::<Cursor>();
    suite.add(row, "typed", cursor, |it, _, x| it.step(x));
    suite.add(row, "untyped", cursor, |it, _, x| msg_send![it, step: x]);
    suite.add(row, "untyped, as an Object", cursor.as_object(), |it, _, x| msg_send![it, step: x]);

    let row = "local_new_and_free";
    suite.add(row, "Id", (), |(), _, x| keep(Id::new(Cursor::default()), x));
    suite.add(row, "rust Rc", (), |(), _, x| keep(Rc::new(Plain::<0>(0)), x));

    let row = "local_retain_release";
    let (id, rc) = (leak(Id::new(Cursor::default())), leak(Rc::new(Plain::<0>(0))));
    suite.add(row, "Id", id, |id, _, x| keep(id.clone(), x));
    suite.add(row, "rust Rc", rc, |rc, _, x| keep(rc.clone(), x));

    let row = "local_weak_upgrade_release";
    suite.add(row, "Weak", leak(Id::downgrade(id)), |weak, _, x| keep(weak.upgrade(), x));
    suite.add(row, "rust Rc", leak(Rc::downgrade(rc)), |weak, _, x| keep(weak.upgrade(), x));
}
