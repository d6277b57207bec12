//! Sends that pass a handle as one with the other kind of counts.

use objc_core::prelude::*;

use crate::views::{Sized2d, View, elsewhere, untyped, watched_view};

#[objc_class]
#[derive(Default)]
struct Relay {
    base: Object,
}

#[objc_methods]
impl Relay {
    pub fn pass_view(&self, view: Id<View>) -> Id<View> {
        view
    }

    pub fn pass_object(&self, object: Id<Object>) -> Id<Object> {
        object
    }

    pub fn measure(&self, view: &View) -> u32 {
        view.area()
    }
}

fn relay() -> Id<Object> {
    Id::upcast(Id::new(Relay::default()))
}

#[test]
fn arguments_and_results_change_between_the_two_kinds_of_handle() {
    let (relay, (mut view, is_dropped)) = (relay(), watched_view());
    for _ in 0..3 {
        view = msg_send![relay, pass_object: view => Id<View>];
        let any = msg_send![relay, pass_view: untyped(view) => Id<Object>];
        let value = relay.call_by_name("pass_view", &[any.into()]).unwrap();
        view = value.to::<Id<Object>>().map(Id::downcast).unwrap().unwrap();
        drop(value);
        assert_eq!(Id::strong_count(&view), 1);
    }
    drop(view);
    assert!(is_dropped());
}

#[test]
fn another_thread_cannot_get_a_typed_handle_through_a_send() {
    let (relay, any) = (relay(), untyped(Id::default()));
    let attempts = || {
        [
            try_msg_send![relay, measure: &*any => u32].is_ok(),
            try_msg_send![relay, pass_view: any.clone() => ()].is_ok(),
            try_msg_send![relay, pass_object: any.clone() => Id<View>].is_ok(),
            relay.call_by_name("measure", &[any.clone().into()]).is_ok(),
        ]
    };
    for _ in 0..2 {
        assert_eq!(attempts(), [true; 4]);
        assert_eq!(elsewhere(attempts), [false; 4]);
    }
    assert_eq!(Id::strong_count(&any), 1);
}

#[test]
fn a_protocol_handle_holds_a_local_object() {
    let (view, is_dropped) = watched_view();
    view.set_side(3);
    let sized: Id<dyn Sized2d> = Id::upcast(view);
    assert_eq!(elsewhere(|| sized.clone()).area(), 9);
    drop(sized);
    assert!(is_dropped());
}
