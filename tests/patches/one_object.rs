//! Methods that one object has, and its class lacks.

use std::cell::Cell;
use std::rc::Rc;

use objc_core::MethodError;
use objc_core::prelude::*;

use crate::fixtures::{Subject, number, says, wraps};

#[test]
fn sends_calls_by_name_and_reflection_agree() {
    let it = Subject::new();
    let sibling = it.class.instantiate().unwrap();
    let _shares_the_table = sibling.monitor(sel!(double:), |message| message.proceed()).unwrap();
    let has_it = |object: &Object| {
        [
            try_msg_send![object, double: 4_u32 => u32].ok() == Some(8),
            object.call_by_name("double", &[4.into()]).ok() == Some(8.into()),
            object.call_with_text("double:", &["4"]).is_ok(),
            object.responds_to(sel!(double:)),
            object.signature_of(sel!(double:)).is_some(),
            object.signature_for(sel!(double:)).is_some(),
            object.added_selectors() == [sel!(double:)],
        ]
    };
    assert_eq!(has_it(&it.object), [false; 7]);
    let double = imp!(|_: &Object, n: u32| -> u32 { 2 * n });
    let guard = it.object.add_method(sel!(double:), double).unwrap();
    assert_eq!((has_it(&it.object), has_it(&sibling)), ([true; 7], [false; 7]));
    assert!(!it.class.instances_respond_to(sel!(double:)));
    drop(guard);
    assert_eq!(has_it(&it.object), [false; 7]);
}

#[test]
fn it_can_be_intercepted_and_added_again_behind_the_interception() {
    let it = Subject::new();
    let first = it.object.add_method(sel!(c), says("first")).unwrap();
    assert!(matches!(it.object.intercept(sel!(c), number()), Err(MethodError::Signature { .. })));
    let _interception = it.object.intercept(sel!(c), wraps("i")).unwrap();
    assert_eq!(it.send(sel!(c)), "i(first)");
    drop(first);
    let _second = it.object.add_method(sel!(c), says("second")).unwrap();
    assert_eq!(it.send(sel!(c)), "i(second)");
}

#[test]
fn a_method_that_the_object_has_or_that_does_not_fit_is_refused() {
    let it = Subject::new();
    let _guard = it.object.add_method(sel!(c), says("c")).unwrap();
    for selector in [sel!(a), sel!(c)] {
        let refused = it.object.add_method(selector, says("again"));
        assert!(matches!(refused, Err(MethodError::ObjectHasIt { .. })));
    }
    assert!(matches!(it.object.add_method(sel!(d:), says("d")), Err(MethodError::Colons { .. })));
    assert!(matches!(Object::new().add_method(sel!(d), says("d")), Err(MethodError::Detached)));
}

#[test]
fn it_stays_in_front_of_a_method_that_the_class_gains() {
    let it = Subject::new();
    let _guard = it.object.add_method(sel!(c), wraps("own")).unwrap();
    it.class.add_method(sel!(c), says("class")).unwrap();
    assert_eq!(it.send(sel!(c)), "own(class)");
}

#[test]
fn that_of_a_local_object_may_capture_anything() {
    let (object, count) = (Id::new(LocalObject::default()), Rc::new(Cell::new(0)));
    let counted = Rc::clone(&count);
    let _guard = object
        .add_method(sel!(tick), imp!(move |_: &LocalObject| { counted.update(|n| n + 1) }))
        .unwrap();
    msg_send![object, tick => ()];
    assert_eq!(count.get(), 1);
}
