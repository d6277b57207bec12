//! Handlers that shuffle, replace and forget what the sender has lent them.

use std::{array, mem};

use objc_core::prelude::*;
use objc_core::{Argument, SendErrorKind};

use crate::fixtures::{Dog, handler, owner};
use crate::support::{DropCounter, DropToken};

/// Has a handler set a result and then forward to another, which sets one of the same type.
fn through_two_handlers<T: 'static, R: 'static>(
    make: impl Fn() -> T + Clone + Send + Sync + 'static,
) -> R {
    let make_again = make.clone();
    let inner = handler(move |it| it.set_result(make_again()));
    let outer = handler(move |it| {
        it.set_result(make());
        it.forward_to(&inner);
    });
    msg_send![outer, go => R]
}

#[test]
fn a_discarded_result_does_not_live_in_room_that_an_earlier_one_gave_up() {
    fn discard<const N: usize>() {
        let drops = DropCounter::new();
        let source = drops.clone();
        through_two_handlers::<[DropToken; N], ()>(move || array::from_fn(|_| source.token()));
        assert_eq!(drops.count(), 2 * N);
    }
    discard::<1>();
    discard::<16>();
}

#[test]
fn a_converted_result_is_retained_once() {
    let dog: Id<Dog> =
        through_two_handlers(|| -> Id<Object> { Id::upcast(Id::new(Dog::default())) });
    assert_eq!((dog.number(), Id::strong_count(&dog)), (8, 1));
}

#[test]
fn a_forgotten_invocation_drops_nothing_and_gives_no_result() {
    let forgetful = handler(|it| {
        it.set_result(1u32);
        mem::forget(mem::replace(it, Invocation::new(sel!(other))));
    });
    let outcome = try_msg_send![forgetful, take: 2u32 => u32];
    assert_eq!(outcome.unwrap_err().kind(), SendErrorKind::WrongResult);
}

#[test]
fn a_replaced_invocation_drops_its_arguments_once_and_the_new_one_answers() {
    let drops = DropCounter::new();
    let swapper = handler(|it| {
        let mut old = mem::replace(it, Invocation::new(sel!(other)));
        old.set_result(String::from("old"));
        it.push(old.remove(1).unwrap());
        it.set_result(String::from("new"));
    });
    let answer = msg_send![swapper, take: drops.token(), and: drops.token() => String];
    assert_eq!((&*answer, drops.count()), ("new", 2));
}

#[test]
fn arguments_that_change_places_behind_an_invocations_back_are_each_dropped_once() {
    let drops = DropCounter::new();
    let mut arguments = [Argument::new(drops.token()), Argument::new(drops.token())];
    let rotator = handler(|it| {
        let first = it.remove(0).unwrap();
        it.push(first);
    });
    rotator.perform_with(sel!(take:and:), &mut arguments).unwrap();
    drop(arguments);
    assert_eq!(drops.count(), 2);
}

#[test]
fn a_borrowed_argument_cannot_be_read_as_static() {
    let thief = handler(|it| {
        let stolen = [
            it.argument::<&'static str>(0).is_ok(),
            it.take_argument::<&'static str>(0).is_ok(),
            it.argument::<Option<&'static str>>(1).is_ok(),
            it.take_argument::<Option<&'static str>>(1).is_ok(),
            it.argument::<Vec<&'static str>>(2).is_ok(),
            it.argument_mut::<Vec<&'static str>>(2).is_ok(),
            it.keep().is_ok(),
        ];
        it.set_result(stolen.contains(&true));
    });
    let text = String::from("short");
    assert!(!msg_send![thief, a: &text, b: Some(&text), c: &mut vec![&text];
        fn(&str, Option<&str>, &mut Vec<&str>) -> bool]);
}

#[test]
fn a_method_that_keeps_a_static_argument_is_not_given_a_short_one() {
    let object = owner(());
    let keeper = imp!(|_: &Object, _: &'static str| {});
    let text = String::from("short");
    let outcome = keeper.call_with(&object, sel!(keep:), &mut [Argument::borrowed(&*text)]);
    assert_eq!(outcome.unwrap_err().kind(), SendErrorKind::Mismatch);
}

#[test]
fn a_function_pointer_is_not_mistaken_for_a_more_general_one() {
    let narrow: fn(&'static str) = |_| {};
    let general = imp!(|_: &Object, call: fn(&str)| call(&String::from("short")));
    let outcome = general.call::<()>(&owner(()), sel!(call:), (narrow,));
    assert_eq!(outcome.unwrap_err().kind(), SendErrorKind::Mismatch);
}
