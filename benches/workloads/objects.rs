//! Questions about classes, names, and the life of objects.

use std::collections::HashMap;
use std::hint::black_box;
use std::sync::Arc;

use objc_core::prelude::*;

use super::classes::{C, Plain, Shape, object};
use super::{Suite, leak};

pub fn add(suite: &mut Suite) {
    let (deep, shape) = (object::<C>().as_object(), Class::of::<Shape>());
    suite.add("responds_to", "message", deep, |deep, _, x| {
        x + i64::from(deep.responds_to(sel!(hooked:)))
    });
    suite.add("responds_to", "class", deep, |deep, _, x| {
        x + i64::from(deep.class().instances_respond_to(sel!(hooked:)))
    });
    let row = "is_kind_of_depth_3";
    suite.add(row, "message", (deep, shape), |(deep, shape), _, x| {
        x + i64::from(deep.is_kind_of(shape))
    });
    suite.add(row, "downcast", deep, |deep, _, x| {
        x + i64::from(deep.downcast_ref::<Shape>().is_some())
    });

    let names = leak((0..512).map(|n| (format!("Wide{n}"), n)).collect::<HashMap<_, i64>>());
    suite.add("class_by_name", "named", "Wide100", |name, _, x| {
        x + i64::from(Class::named(black_box(name)).is_ok())
    });
    suite.add("class_by_name", "rust HashMap", "Wide100", |name, _, x| x + names[black_box(name)]);
    suite.add("selector_by_name", "new", "chain:", |name, _, x| keep(Sel::new(black_box(name)), x));

    suite.add("new_and_free", "Id", (), |(), _, x| keep(Id::new(Shape::default()), x));
    suite.add("new_and_free", "instantiate", shape, |class, _, x| keep(class.instantiate(), x));
    suite.add("new_and_free", "rust Arc", (), |(), _, x| keep(Arc::new(Plain::<0>(0)), x));

    let (id, arc) = (leak(Id::new(Shape::default())), leak(Arc::new(Plain::<0>(0))));
    suite.add("retain_release", "Id", id, |id, _, x| keep(id.clone(), x));
    suite.add("retain_release", "rust Arc", arc, |arc, _, x| keep(arc.clone(), x));

    let row = "weak_upgrade_release";
    suite.add(row, "Weak", leak(Id::downgrade(id)), |weak, _, x| keep(weak.upgrade(), x));
    suite.add(row, "rust Arc", leak(Arc::downgrade(arc)), |weak, _, x| keep(weak.upgrade(), x));

    suite.add("ivar", "get number", leak(Ivar::new(1)), |ivar, _, x| x + ivar.get());
    suite.add("ivar", "set number", leak(Ivar::new(1)), |ivar, _, x| keep(ivar.set(x), x + 1));
    suite.add("ivar", "update number", leak(Ivar::new(1)), |ivar, _, x| {
        keep(ivar.update(|n| *n += 1), x)
    });
    suite
        .add("ivar", "with vector", leak(Ivar::new(vec![1])), |ivar, _, x| x + ivar.with(|v| v[0]));
    let mutex = leak(std::sync::Mutex::new(vec![1]));
    suite.add("ivar", "rust Mutex", mutex, |mutex, _, x| x + mutex.lock().unwrap()[0]);
}

/// Makes the optimiser produce `value`, drops it, and passes `x` on.
#[inline(always)]
pub fn keep<T>(value: T, x: i64) -> i64 {
    black_box(value);
    x
}
