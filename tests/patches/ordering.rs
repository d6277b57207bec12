//! The order of patches, and what reflection says of it.

use objc_core::prelude::*;
use objc_core::{Patch, PatchAction, PatchProblem};

use crate::fixtures::{Marked, Subject, says, wraps};
use crate::support::assert_mentions;

#[test]
fn the_order_never_comes_from_time() {
    for sequence in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let it = Subject::new();
        let patches = [it.wrapping("x").after(&it.name("y")), it.wrapping("y"), it.wrapping("z")];
        let _guards = sequence.map(|index| patches[index].clone().apply().unwrap());
        assert_eq!(it.a(), "z(x(y(a)))");
    }
}

#[test]
fn a_patch_that_orders_two_others_moves_them_while_it_is_applied() {
    let it = Subject::new();
    let _guards = [it.wrapping("x").apply().unwrap(), it.wrapping("y").apply().unwrap()];
    assert_eq!(it.a(), "y(x(a))");
    let between = it.patch("m").after(&it.name("y")).before(&it.name("x")).apply().unwrap();
    assert_eq!(it.a(), "x(y(a))");

    let all = Patch::all().into_iter().map(|patch| patch.name);
    let ours: Vec<_> = all.filter_map(|name| name.strip_prefix(&it.name(""))).collect();
    assert_eq!(ours, ["y", "m", "x"]);
    drop(between);
    assert_eq!(it.a(), "y(x(a))");
}

#[test]
fn plain_interceptions_come_first_and_replacements_last() {
    let it = Subject::new();
    let _plain = it.class.intercept(sel!(a), wraps("plain")).unwrap();
    let _guards = [it.replacing("z").apply().unwrap(), it.wrapping("x").apply().unwrap()];
    assert_eq!(it.a(), "plain(x(z(a)))");
    let body = it.class.implementation(sel!(a)).unwrap();
    assert_eq!(body.call::<String>(&it.object, sel!(a), ()).unwrap(), "z(a)");
}

#[test]
fn a_cycle_is_refused_with_the_patches_that_are_in_it() {
    let it = Subject::new();
    let _guards = [("x", "y"), ("y", "z"), ("outside", "x")]
        .map(|(name, earlier)| it.wrapping(name).after(&it.name(earlier)).apply().unwrap());
    let error = it.wrapping("z").after(&it.name("x")).apply().unwrap_err();
    let [PatchProblem::Cycle { patches }] = error.problems() else { panic!("{error}") };
    assert_eq!(*patches, ["x", "y", "z"].map(|name| it.name(name)));
    assert_eq!(it.a(), "outside(x(y(a)))");
    assert_mentions(it.patch("own").after(&it.name("own")).apply().unwrap_err(), &["cycle"]);
}

#[test]
fn two_that_replace_one_method_must_state_their_order() {
    let it = Subject::new();
    let _first = it.replacing("x").apply().unwrap();
    let error = it.replacing("y").apply().unwrap_err();
    assert_mentions(error, &[&it.name("x"), &it.name("y"), "both replace", "`after`"]);

    let _between = it.patch("m").before(&it.name("x")).apply().unwrap();
    let _second = it.replacing("y").before(&it.name("m")).apply().unwrap();
    assert_eq!(it.a(), "x(y(a))");
}

#[test]
fn reflection_lists_the_patches_on_a_method_and_the_changes_of_a_patch() {
    let it = Subject::new();
    let subclass = ClassBuilder::new(&it.name("Sub"), it.class).unwrap().register().unwrap();
    let marked = Protocol::of::<dyn Marked>();
    let patch = it.replacing("x").add_method(it.class, sel!(c), says("c"));
    let _x = patch.add_protocol(it.class, marked).apply().unwrap();
    let _y = it.wrapping("y").intercept(subclass, sel!(a), wraps("sub")).apply().unwrap();

    let patches = subclass.method(sel!(a)).unwrap().patches();
    let seen: Vec<_> =
        patches.iter().map(|it| (it.patch.to_owned(), it.action, it.class)).collect();
    let expected = [
        (it.name("y"), PatchAction::Intercept, subclass),
        (it.name("y"), PatchAction::Intercept, it.class),
        (it.name("x"), PatchAction::Replace, it.class),
    ];
    assert_eq!(seen, expected);
    assert_eq!(it.class.patches(sel!(a)), patches[1..]);

    let info = Patch::named(&it.name("x")).unwrap();
    let changes: Vec<_> = info.methods.iter().map(|it| (it.action, it.selector)).collect();
    assert_eq!(changes, [(PatchAction::Replace, sel!(a)), (PatchAction::Add, sel!(c))]);
    assert_eq!(info.protocols, [(it.class, marked)]);
    assert_mentions(it.class.outline(), &[&format!("[added by patch {}]", it.name("x"))]);
}
