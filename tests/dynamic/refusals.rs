//! A change that would be unsound is refused, and changes nothing.

use objc_core::MethodError;
use objc_core::prelude::*;

use crate::Outcome;
use crate::fixtures::{family, new, own_selectors, says, wraps};
use crate::support::{DropCounter, assert_mentions};

/// The errors from each way of putting `body` in front of the inherited `selector` of `object`.
fn refusals(object: &Object, selector: Sel, body: &Imp) -> [MethodError; 5] {
    let class = object.class();
    let before = own_selectors(class);
    let errors = [
        class.add_method(selector, body.clone()).unwrap_err(),
        class.replace_method(selector, body.clone()).unwrap_err(),
        class.intercept(selector, body.clone()).unwrap_err(),
        class.intercept_on_this_thread(selector, body.clone()).unwrap_err(),
        object.intercept(selector, body.clone()).unwrap_err(),
    ];
    assert_eq!(own_selectors(class), before);
    assert_eq!(class.method(selector).unwrap().interceptions(), 0);
    errors
}

#[test]
fn a_body_with_other_types_is_refused() {
    family!();
    let object = new::<Sub>();
    for body in [
        imp!(|_: &Base, n: u64| -> u32 { n as u32 }),
        imp!(|_: &Base, n: u32| -> i32 { n as i32 }),
        imp!(|_: &Base, _: u32| {}),
        imp!(|_: &Base| -> u32 { 0 }),
    ] {
        for error in refusals(&object, sel!(double:), &body) {
            assert!(matches!(error, MethodError::Signature { .. }), "{error}");
            assert_mentions(error, &["fn(u32) -> u32", &body.signature().to_string()]);
        }
    }
    assert_eq!(object.double(2), 4);
}

#[test]
fn a_body_for_another_receiver_is_refused() {
    family!();
    let object = new::<Sub>();
    for body in [
        imp!(|_: &Leaf| -> String { "subclass".into() }),
        imp!(|_: &Sibling| -> String { "sibling".into() }),
        imp!(|_: Class| -> String { "class side".into() }),
    ] {
        for error in refusals(&object, sel!(a), &body) {
            assert!(matches!(error, MethodError::Receiver { .. }), "{error}");
        }
    }
    assert_eq!(object.a(), "a");
}

#[test]
fn an_instance_body_is_refused_on_the_class_side() {
    family!();
    let (class, body) = (Class::of::<Sub>(), imp!(|_: &Base| -> String { "instance".into() }));
    for error in refusals(&class, sel!(kind), &body) {
        assert!(matches!(error, MethodError::Receiver { .. }), "{error}");
    }
    assert_eq!(msg_send![class, kind => String], "kind");
}

#[test]
fn a_body_that_keeps_a_borrowed_argument_is_refused() -> Outcome {
    family!();
    let class = Class::of::<Base>();
    class.add_method(sel!(read:), imp!(|_: &Base, text: &str| -> usize { text.len() }))?;
    let keeper = imp!(|_: &Base, text: &'static str| -> usize { text.len() });
    let refused = class.replace_method(sel!(read:), keeper);
    assert!(matches!(refused, Err(MethodError::Signature { .. })));
    Ok(())
}

#[test]
fn a_new_method_must_agree_with_the_subclasses_that_have_its_selector() {
    family!();
    let refused = Class::of::<Base>().add_method(sel!(super_a), imp!(|_: &Base| -> u8 { 0 }));
    assert_mentions(refused.unwrap_err(), &["-[Sub super_a]", "fn() -> u8"]);
    assert!(!new::<Base>().responds_to(sel!(super_a)));
}

#[test]
fn a_selector_needs_one_colon_for_each_argument() {
    family!();
    let refused = Class::of::<Base>().add_method(sel!(c:), says("no arguments"));
    assert!(matches!(refused, Err(MethodError::Colons { .. })));
    assert!(!new::<Base>().responds_to(sel!(c:)));
}

#[test]
fn a_missing_method_cannot_be_intercepted_or_exchanged() {
    family!();
    let (class, object, selector) = (Class::of::<Base>(), new::<Base>(), sel!(c));
    let missing = MethodError::NotFound { class, selector };
    assert_eq!(class.intercept(selector, wraps("hook")).unwrap_err(), missing);
    assert_eq!(object.intercept(selector, wraps("hook")).unwrap_err(), missing);
    assert_eq!(class.exchange_methods(sel!(a), selector).unwrap_err(), missing);
    assert_eq!(class.exchange_methods(selector, sel!(a)).unwrap_err(), missing);
    assert!(object.a() == "a" && !object.responds_to(selector));
}

#[test]
fn an_exchange_that_fits_only_one_way_moves_neither_body() {
    family!();
    let (base, sub) = (Class::of::<Base>(), Class::of::<Sub>());
    let (b, super_a) = (base.method(sel!(b)).unwrap(), sub.method(sel!(super_a)).unwrap());
    let kind = base.class_method(sel!(kind)).unwrap();
    for refused in [b.exchange(&super_a), super_a.exchange(&b), b.exchange(&kind)] {
        assert!(matches!(refused, Err(MethodError::Receiver { .. })));
    }
    let refused = base.exchange_methods(sel!(b), sel!(double:));
    assert!(matches!(refused, Err(MethodError::Signature { .. })));

    let object = new::<Sub>();
    assert_eq!([object.b(), object.super_a()], ["b", "a"]);
    assert_eq!(object.double(2), 4);
}

#[test]
fn a_value_outside_an_id_cannot_be_intercepted() {
    family!();
    let refused = Base::default().intercept(sel!(a), wraps("hook"));
    assert_eq!(refused.unwrap_err(), MethodError::Detached);
}

#[test]
fn a_refused_body_is_not_kept() {
    family!();
    let drops = DropCounter::new();
    let token = drops.token();
    let body = imp!(|_: &Base| -> usize { size_of_val(&token) });
    let object = new::<Sub>();
    refusals(&object, sel!(a), &body);
    drop(body);
    assert_eq!(drops.count(), 1);
}
