//! Replacing and removing patches.

use objc_core::Patch;
use objc_core::prelude::*;

use crate::fixtures::{Marked, Subject, number, says, wraps};
use crate::support::DropCounter;

#[test]
fn a_name_that_is_applied_again_replaces_the_patch_whole() {
    let it = Subject::new();
    let first = it.wrapping("x").add_method(it.class, sel!(c), says("c")).apply().unwrap();
    assert_eq!([it.a(), it.send(sel!(c))], ["x(a)", "c"]);

    let second = it.patch("x").intercept(it.class, sel!(b), wraps("new")).apply().unwrap();
    assert!(!first.is_applied() && second.is_applied());
    drop(first);
    assert_eq!([it.a(), it.send(sel!(b))], ["a", "new(b)"]);
    assert!(!it.object.responds_to(sel!(c)));

    second.forever();
    assert!(Patch::remove(&it.name("x")));
    assert!(!Patch::remove(&it.name("x")));
    assert_eq!(it.send(sel!(b)), "b");
}

#[test]
fn a_new_version_may_give_its_method_other_types() {
    let it = Subject::new();
    let _first = it.patch("x").add_method(it.class, sel!(c), says("c")).apply().unwrap();
    assert_eq!(it.send(sel!(c)), "c");
    let _second = it.patch("x").add_method(it.class, sel!(c), number()).apply().unwrap();
    assert_eq!(msg_send![it.object, c => u32], 7);
    assert!(try_msg_send![it.object, c => String].is_err());
}

#[test]
fn replacements_go_in_any_order() {
    for (gone, left) in [(0, "z(y(a))"), (1, "z(x(a))"), (2, "y(x(a))")] {
        let it = Subject::new();
        let y = it.replacing("y").after(&it.name("x"));
        let patches = [it.replacing("x"), y, it.replacing("z").after(&it.name("y"))];
        let mut guards = Vec::from(patches.map(|patch| patch.apply().unwrap()));
        assert_eq!(it.a(), "z(y(x(a)))");
        drop(guards.remove(gone));
        assert_eq!(it.a(), left);
        drop(guards);
        assert_eq!(it.a(), "a");
    }
}

#[test]
fn a_protocol_lasts_while_anything_adopts_it() {
    let (it, marked) = (Subject::new(), Protocol::of::<dyn Marked>());
    let adopt = |name| it.patch(name).add_protocol(it.class, marked).apply().unwrap();
    let [x, y] = [adopt("x"), adopt("y")];
    drop(x);
    assert!(it.object.conforms_to(marked));
    drop(y);
    assert!(!it.object.conforms_to(marked) && it.class.protocols().is_empty());

    let x = adopt("x");
    assert!(!it.class.add_protocol(marked));
    drop(x);
    assert!(it.object.conforms_to(marked));
}

#[test]
fn a_patch_can_be_removed_from_inside_its_own_method() {
    let (it, drops) = (Subject::new(), DropCounter::new());
    let (token, name, seen) = (drops.token(), it.name("x"), drops.clone());
    let remove_itself = imp!(move |_: &Object| -> String {
        let _held = &token;
        Patch::remove(&name);
        format!("{} {}", seen.count(), original!())
    });
    it.patch("x").intercept(it.class, sel!(a), remove_itself).apply().unwrap().forever();
    assert_eq!([it.a(), it.a()], ["0 a", "a"]);
    assert_eq!(drops.count(), 1);
}

#[test]
fn what_a_closure_captures_may_use_patches_as_it_is_dropped() {
    let it = Subject::new();
    let holding = |patch: Patch, selector| {
        let guard = it.wrapping("held").apply().unwrap();
        patch.replace_method(
            it.class,
            selector,
            imp!(move |_: &Object| -> String { guard.name().into() }),
        )
    };
    drop(holding(it.patch("x"), sel!(b)).apply().unwrap());
    assert_eq!(it.a(), "a");
    holding(it.patch("x"), sel!(wrong:)).apply().unwrap_err();
    assert_eq!(it.a(), "a");
}
