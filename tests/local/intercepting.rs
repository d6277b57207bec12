//! Closures that only one thread can run need not be `Send` or `Sync`.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use objc_core::drop_handed_over;
use objc_core::prelude::*;

use crate::views::{View, elsewhere};

#[objc_class]
#[derive(Default)]
struct Clock {
    base: Object,
}

#[objc_methods]
impl Clock {
    fn hour(&self) -> u32 {
        12
    }
}

#[test]
fn an_interception_of_a_local_object_captures_anything() {
    let (view, other) = (Id::new(View::default()), Id::new(View::default()));
    let (log, twin) = (Rc::new(RefCell::new(Vec::new())), other.clone());
    let seen = Rc::clone(&log);
    let mirror = imp!(|_: &View, side: u32| {
        twin.set_side(side);
        original!(side + 1);
    });
    let _mirror = view.intercept(sel!(set_side:), mirror).unwrap();
    let monitor = view.monitor(sel!(set_side:), move |message| {
        seen.borrow_mut().push(message.arguments()[0].to_value());
        message.proceed()
    });

    view.set_side(3);
    assert_eq!((view.side(), other.side()), (4, 3));
    assert_eq!(*log.borrow(), [Value::Int(3)]);
    drop(monitor);
    assert_eq!(Rc::strong_count(&log), 1);
}

#[test]
fn so_does_an_interception_on_this_thread() {
    let (clock, now) = (Id::new(Clock::default()), Rc::new(Cell::new(3)));
    let hands = Rc::clone(&now);
    let mock = imp!(|_: &Clock| -> u32 { hands.get() });
    let _mock = clock.class().intercept_on_this_thread(sel!(hour), mock).unwrap();
    now.set(4);
    assert_eq!((clock.hour(), elsewhere(|| clock.hour())), (4, 12));
}

#[test]
fn captures_are_dropped_on_their_own_thread_wherever_the_guard_is() {
    let (view, captured) = (Id::new(View::default()), Rc::new(9));
    let held = Rc::clone(&captured);
    let guard = view.intercept(sel!(area), imp!(|_: &View| -> u32 { *held })).unwrap();
    assert_eq!(view.area(), 9);

    elsewhere(|| drop(guard));
    assert_eq!((view.area(), Rc::strong_count(&captured)), (0, 2));
    drop_handed_over();
    assert_eq!(Rc::strong_count(&captured), 1);
}
