//! Lasting changes are made beneath patches.

use objc_core::MethodError;
use objc_core::prelude::*;

use crate::fixtures::{Subject, says, wraps};
use crate::support::assert_mentions;

#[test]
fn a_body_that_is_replaced_meanwhile_is_what_is_left() {
    let it = Subject::new();
    let guard = it.replacing("x").apply().unwrap();
    it.class.replace_method(sel!(a), wraps("lasting")).unwrap();
    assert_eq!(it.a(), "x(lasting(a))");
    drop(guard);
    assert_eq!(it.a(), "lasting(a)");
}

#[test]
fn an_exchange_leaves_patches_with_their_selectors() {
    let it = Subject::new();
    let guard = it.replacing("x").apply().unwrap();
    it.class.exchange_methods(sel!(a), sel!(b)).unwrap();
    assert_eq!([it.a(), it.send(sel!(b))], ["x(b)", "a"]);
    drop(guard);
    assert_eq!([it.a(), it.send(sel!(b))], ["b", "a"]);
}

#[test]
fn a_body_that_is_removed_meanwhile_stays_removed() {
    let it = Subject::new();
    let guard = it.patch("x").replace_method(it.class, sel!(a), says("x")).apply().unwrap();
    it.class.remove_method(sel!(a)).unwrap();
    assert_eq!(it.a(), "x");
    assert_mentions(it.class.remove_method(sel!(a)).unwrap_err(), &[&it.name("x")]);
    drop(guard);
    assert!(!it.object.responds_to(sel!(a)));
}

#[test]
fn an_added_method_goes_with_its_patch_whatever_its_body() {
    let it = Subject::new();
    let guard = it.patch("x").add_method(it.class, sel!(c), says("c")).apply().unwrap();
    it.class.replace_method(sel!(c), wraps("lasting")).unwrap();
    assert_eq!(it.send(sel!(c)), "lasting(c)");
    let exchanged = it.class.exchange_methods(sel!(a), sel!(c));
    assert!(matches!(exchanged, Err(MethodError::Patched { .. })));
    drop(guard);
    assert!(!it.object.responds_to(sel!(c)));
    assert_eq!(it.a(), "a");
}

#[test]
fn a_method_that_takes_the_place_of_a_removed_one_is_not_the_patchs() {
    let it = Subject::new();
    let guard = it.patch("x").add_method(it.class, sel!(c), says("c")).apply().unwrap();
    it.class.remove_method(sel!(c)).unwrap();
    it.class.add_method(sel!(c), says("lasting")).unwrap();
    drop(guard);
    assert_eq!(it.send(sel!(c)), "lasting");
}
