use objc_core::SendErrorKind;
use objc_core::prelude::*;

use crate::family::Base;
use crate::support::DropCounter;

const NIL: Option<&Object> = None;

#[test]
fn any_message_to_nil_gives_the_default() {
    assert_eq!(msg_send![None::<Id<Base>>, title], "");
    assert_eq!(msg_send![None::<&Base>, add: 5], 0);
    assert_eq!(msg_send![None::<Class>, lineage => String], "");
    assert_eq!(msg_send![NIL, nobody_has_this => (bool, f64, [u8; 2])], (false, 0.0, [0, 0]));
    assert_eq!(msg_send![NIL, (Sel::new("parent")) => Option<Id<Object>>], None);
    assert_eq!(msg_send![NIL, name; fn() -> &str], "");
}

#[test]
fn a_present_option_is_its_object() {
    let object = Id::new(Base::default());
    assert_eq!(msg_send![Some(&object), add: 1], 1);
    assert_eq!(msg_send![Some(&*object), add: 1], 2);
    assert_eq!(msg_send![Some(object), add: 1], 3);
    assert_eq!(msg_send![Some(Class::of::<Base>()), lineage => String], "Base for Base");
}

#[test]
fn a_weak_handle_is_nil_once_its_object_is_gone() {
    let object = Id::new(Base::default());
    let weak = Id::downgrade(&object);
    assert_eq!(msg_send![weak, title], "base");
    drop(object);
    assert_eq!(msg_send![weak, title], "");
    assert_eq!(msg_send![Weak::<Base>::new(), title], "");
}

#[test]
fn trying_a_send_to_nil_is_an_error() {
    let error = try_msg_send![None::<Id<Base>>, title].unwrap_err();
    assert_eq!((error.kind(), error.class()), (SendErrorKind::Nil, None));
    assert_eq!(error.to_string(), "cannot send `title`: the receiver is nil");
    assert_eq!(try_msg_send![Weak::<Base>::new(), add: 1].unwrap_err().kind(), SendErrorKind::Nil);
}

#[test]
fn owned_arguments_to_nil_are_dropped_once() {
    let drops = DropCounter::new();
    assert_eq!(msg_send![NIL, keep: drops.token(), and: drops.token() => String], "");
    assert_eq!(drops.count(), 2);
    assert!(try_msg_send![NIL, keep: drops.token() => ()].is_err());
    assert_eq!(drops.count(), 3);
}
