//! Long chains of everything that the runtime links together.

use std::sync::Arc;
use std::thread;

use objc_core::prelude::*;

use crate::fixtures::{Dog, OnDrop, owner};
use crate::support::{DropCounter, Log, panic_of, watchdog};

/// Far more links than [`on_a_small_stack`] has room for, at one frame each.
const LONG: usize = 20_000;

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    watchdog(move || thread::Builder::new().stack_size(512 << 10).spawn(test).unwrap().join())
        .expect("the test passes");
}

/// Drops a chain in which each `link` owns the object before it, and checks that all of it is gone.
fn assert_a_long_chain_is_dropped(link: fn(Id<Object>) -> Id<Object>) {
    on_a_small_stack(move || {
        let drops = DropCounter::new();
        drop((0..LONG).fold(owner(drops.token()), |next, _| link(next)));
        assert_eq!(drops.count(), 1);
    });
}

#[test]
fn a_list_linked_by_fields_is_dropped() {
    assert_a_long_chain_is_dropped(owner);
}

#[test]
fn a_list_linked_by_associated_values_is_dropped() {
    static NEXT: AssociatedKey<Id<Object>> = AssociatedKey::new();
    assert_a_long_chain_is_dropped(|next| {
        let object = Id::new(Object::new());
        object.set_associated(&NEXT, next);
        object
    });
}

#[test]
fn a_list_linked_by_interceptions_is_dropped() {
    assert_a_long_chain_is_dropped(|next| {
        let object = Id::new(Object::new());
        let body = imp!(|_: &Object| -> String { next.description() });
        object.intercept(sel!(description), body).unwrap().forever();
        object
    });
}

#[test]
fn a_list_that_dealloc_hooks_unlink_is_dropped() {
    #[objc_class]
    struct Node {
        base: Object,
        next: Ivar<Option<Id<Object>>>,
    }

    #[objc_methods]
    impl Node {
        #[dealloc]
        fn unlink(&self) {
            let next = self.next.take().unwrap();
            let weak = Id::downgrade(&next);
            drop(next);
            assert!(weak.upgrade().is_none(), "an object that waits its turn is dead already");
        }
    }

    assert_a_long_chain_is_dropped(|next| {
        Id::upcast(Id::new(Node { base: Object::new(), next: Some(next).into() }))
    });
}

#[test]
fn siblings_are_dropped_in_order_at_any_depth() {
    for depth in 0..200 {
        let log = Arc::new(Log::new());
        let leaves = ["a", "b", "c"].map(|name| {
            let log = Arc::clone(&log);
            owner(OnDrop(move || log.push(name)))
        });
        drop((0..depth).fold(owner(leaves), |next, _| owner(next)));
        assert_eq!(log.take(), ["a", "b", "c"]);
    }
}

#[test]
fn a_panic_deep_in_a_list_reaches_the_releaser_after_the_rest_is_dropped() {
    let drops = DropCounter::new();
    let extend = |list| (0..500).fold(list, |next, _| owner(next));
    let faulty = owner((OnDrop(|| panic!("deep")), extend(owner(drops.token()))));
    assert_eq!(panic_of(|| drop(extend(faulty))).message, "deep");
    assert_eq!(drops.count(), 1);
}

#[test]
fn a_long_line_of_replaced_bodies_is_dropped() {
    on_a_small_stack(|| {
        let class = ClassBuilder::new("Replaced", Class::of::<Dog>()).unwrap().register().unwrap();
        let drops = DropCounter::new();
        for _ in 0..LONG {
            let token = drops.token();
            let body = imp!(|_: &Dog| -> usize {
                let _held = &token;
                original!()
            });
            class.replace_method(sel!(number), body).unwrap();
        }
        class.remove_method(sel!(number)).unwrap();
        assert_eq!(drops.count(), LONG);
    });
}

#[test]
fn a_recursion_through_many_closures_keeps_captures_that_its_deepest_call_removes() {
    let (dog, drops) = (Id::new(Dog::default()), DropCounter::new());
    let guard = Arc::new(Ivar::new(None));
    let (token, own_guard, seen, depth) =
        (drops.token(), guard.clone(), drops.clone(), Ivar::new(0));
    let body = imp!(|dog: &Dog| -> usize {
        let _held = &token;
        depth.set(depth.get() + 1);
        let below =
            if depth.get() < 100 { dog.number() } else { own_guard.take().map_or(1, |_| 0) };
        below + 1 + seen.count()
    });
    guard.set(Some(dog.intercept(sel!(number), body).unwrap()));
    assert_eq!((dog.number(), drops.count()), (100, 1));
}
