//! Patches that do not fit, and failures inside those that do.

use std::panic::{self, AssertUnwindSafe};

use objc_core::prelude::*;
use objc_core::{MethodError, Patch, PatchProblem};

use crate::fixtures::{Marked, Subject, number, says, wraps};
use crate::support::{assert_mentions, panic_of};

#[test]
fn every_part_that_does_not_fit_is_listed_and_the_earlier_version_stays() {
    let it = Subject::new();
    let earlier = it.wrapping("x").apply().unwrap();
    let _other = it.patch("other").add_method(it.class, sel!(d), says("d")).apply().unwrap();
    let patch = (it.patch("x").add_protocol(it.class, Protocol::of::<dyn Marked>()))
        .add_method(it.class, sel!(c), says("fits"))
        .intercept(it.class, sel!(missing), wraps("x"))
        .replace_method(it.class, sel!(b), number())
        .add_method(it.class, sel!(a), says("again"))
        .add_method(it.class, sel!(d), says("again"));

    let error = patch.apply().unwrap_err();
    assert!(matches!(
        error.problems(),
        [
            PatchProblem::Method(MethodError::NotFound { .. }),
            PatchProblem::Method(MethodError::Signature { .. }),
            PatchProblem::Method(MethodError::AlreadyDefined { .. }),
            PatchProblem::Method(MethodError::Patched { .. }),
        ]
    ));
    assert_mentions(error, &[&it.name("x"), "missing", &it.name("other")]);
    assert!(earlier.is_applied() && it.class.protocols().is_empty());
    assert!(!it.object.responds_to(sel!(c)));
    assert_eq!(it.a(), "x(a)");
}

#[test]
fn the_parts_of_a_patch_are_checked_against_each_other() {
    let it = Subject::new();
    let subclass = ClassBuilder::new(&it.name("Sub"), it.class).unwrap().register().unwrap();
    let patch = it.patch("x").add_method(subclass, sel!(c), number());
    assert!(patch.add_method(it.class, sel!(c), says("c")).apply().is_err());

    let patch = it.patch("x").intercept(it.class, sel!(c), wraps("x"));
    let _guard = patch.add_method(it.class, sel!(c), says("c")).apply().unwrap();
    assert_eq!(it.send(sel!(c)), "x(c)");
}

#[test]
fn a_patch_needs_a_name() {
    for name in ["", " ", "two\nlines"] {
        assert_eq!(Patch::new(name).apply().unwrap_err().problems(), [PatchProblem::InvalidName]);
    }
}

#[test]
fn a_panic_names_the_innermost_patch() {
    let it = Subject::new();
    let _outer = it.wrapping("y").apply().unwrap();
    let fail = || imp!(|_: &Object| -> String { panic!("boom") });
    let patches = [
        it.patch("x").intercept(it.class, sel!(a), fail()),
        it.patch("x").replace_method(it.class, sel!(a), fail()),
    ];
    let expected = format!("boom (while running the patch `{}`)", it.name("x"));
    for patch in patches {
        let _guard = patch.apply().unwrap();
        for _ in 0..2 {
            assert_eq!(panic_of(|| it.a()).message, expected);
            assert_eq!(panic_of(|| it.object.call_by_name("a", &[])).message, expected);
        }
    }
}

#[test]
fn a_payload_that_is_not_text_passes_unchanged() {
    let it = Subject::new();
    let fail = imp!(|_: &Object| -> String { panic::panic_any(5_u8) });
    let _guard = it.patch("x").intercept(it.class, sel!(a), fail).apply().unwrap();
    let payload = panic::catch_unwind(AssertUnwindSafe(|| it.a())).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&5_u8));
}
