//! What another thread can do with a local object, and where the object then dies.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::mpsc;
use std::thread;

use objc_core::prelude::*;
use objc_core::{AttachmentKey, drop_handed_over};

use crate::support::DropCounter;
use crate::views::{View, elsewhere, untyped, watched_view};

#[test]
fn a_downcast_gives_nothing_there() {
    let any = untyped(Id::default());
    elsewhere(|| {
        let _has_local_objects_of_its_own = Id::new(View::default());
        assert!(!any.is_on_this_thread() && any.class() == Class::of::<View>());
        assert!(
            any.downcast_ref::<View>().is_none() && any.downcast_ref::<LocalObject>().is_none()
        );
        assert_eq!(Id::downcast::<View>(any.clone()).err(), Some(any.clone()));
        assert!(any.downcast_ref::<Object>().is_some());
    });
    assert!(any.downcast_ref::<View>().is_some());
}

#[test]
fn shared_objects_and_plain_values_are_on_every_thread() {
    let (shared, value) = (Id::new(Object::new()), Object::new());
    assert!(elsewhere(|| shared.is_on_this_thread() && value.is_on_this_thread()));
}

#[test]
fn the_owner_deallocates_what_was_released_there_at_its_next_chance() {
    type Chance = fn(Id<View>) -> Option<Id<View>>;
    let chances: [Chance; 2] =
        [|spare| (drop_handed_over() == 1).then_some(spare), |_freed_here| None];
    for chance in chances {
        let (spare, (view, is_dropped)) = (Id::default(), watched_view());
        let (weak, died_on) = (Id::downgrade(&view), Rc::new(Cell::new(None)));
        let record = Rc::clone(&died_on);
        view.on_dealloc.set(Some(Box::new(move |_| record.set(Some(thread::current().id())))));

        let any = untyped(view);
        elsewhere(|| drop(any));
        assert!(weak.upgrade().is_none() && !is_dropped());
        let _spare = chance(spare);
        assert!(is_dropped());
        assert_eq!(died_on.get(), Some(thread::current().id()));
    }
}

#[test]
fn making_an_object_is_such_a_chance() {
    let (view, is_dropped) = watched_view();
    let any = untyped(view);
    elsewhere(|| drop(any));
    let _new = Id::new(View::default());
    assert!(is_dropped());
}

#[test]
fn a_thread_deallocates_what_waits_for_it_as_it_ends() {
    let drops = DropCounter::new();
    let token = drops.token();
    elsewhere(|| {
        let view = Id::new(View::default());
        view.on_dealloc.set(Some(Box::new(|_| drop(token))));
        let any = untyped(view);
        elsewhere(|| drop(any));
        assert_eq!(drops.count(), 0);
    });
    assert_eq!(drops.count(), 1);
}

#[test]
fn no_later_thread_is_taken_for_an_owner_that_has_ended() {
    // Such an object is never freed. Kept in a static, it is no leak to a leak checker.
    static ORPHAN: Ivar<Option<Id<Object>>> = Ivar::new(None);
    ORPHAN.set(Some(elsewhere(|| untyped(Id::default()))));
    for _ in 0..20 {
        elsewhere(|| {
            let _own = Id::new(View::default());
            assert!(ORPHAN.get().unwrap().downcast_ref::<View>().is_none());
        });
    }
}

#[test]
fn a_panic_in_what_was_handed_over_stays_out_of_the_owners_work() {
    let (view, is_dropped) = watched_view();
    view.on_dealloc.set(Some(Box::new(|_| panic!("in dealloc"))));
    let any = untyped(view);
    elsewhere(|| drop(any));
    assert_eq!(drop_handed_over(), 1);
    assert!(is_dropped());
}

#[test]
fn weak_handles_and_attachments_work_there() {
    static NOTE: AttachmentKey<String> = AttachmentKey::new();
    let (view, is_dropped) = watched_view();
    let object = view.as_object();
    let weak = elsewhere(|| {
        object.attach(&NOTE, || "seen".into());
        let weak = object.to_weak();
        assert!(weak.upgrade().unwrap().is(object));
        weak
    });
    assert_eq!(view.attachment(&NOTE).unwrap(), "seen");
    drop(view);
    assert!(is_dropped() && elsewhere(move || weak.upgrade().is_none()));
}

#[test]
fn upgrades_on_the_owner_may_race_with_the_last_release_elsewhere() {
    let (sender, receiver) = mpsc::channel::<Id<Object>>();
    let releaser = thread::spawn(|| receiver.into_iter().for_each(drop));
    let mut watches = Vec::new();
    for _ in 0..2000 {
        let (view, is_dropped) = watched_view();
        let weak = Id::downgrade(&view);
        sender.send(untyped(view)).unwrap();
        for _ in 0..50 {
            assert!(weak.upgrade().is_none_or(|_view| !is_dropped()));
        }
        watches.push(is_dropped);
    }
    drop(sender);
    releaser.join().unwrap();
    drop_handed_over();
    assert!(watches.iter().all(|is_dropped| is_dropped()));
}
