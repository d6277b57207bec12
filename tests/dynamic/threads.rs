//! Two threads send while a third changes the methods that they send.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Barrier};
use std::thread;

use objc_core::prelude::*;
use objc_core::{Interception, MethodError, SendErrorKind};

use crate::fixtures::{family, new, says, wraps};
use crate::support::DropCounter;

const ROUNDS: u32 = if option_env!("OBJC_CORE_SANITIZED").is_some() { 500 } else { 20_000 };

/// Calls `change` with each round from 1, while two other threads call `send` again and again.
fn race(change: impl Fn(u32) + Sync, send: impl Fn() + Sync) {
    let start = Barrier::new(3);
    thread::scope(|scope| {
        let changer = Arc::new(scope.spawn(|| {
            start.wait();
            (1..=ROUNDS).for_each(&change);
        }));
        for changer in [changer.clone(), changer] {
            let (start, send) = (&start, &send);
            scope.spawn(move || {
                start.wait();
                while !changer.is_finished() {
                    send();
                }
                send();
            });
        }
    });
}

/// Every result comes from a body that was installed, and no change that has returned is missed.
fn assert_no_change_is_missed(
    class: Class,
    intercept: impl Fn(Imp) -> Result<Interception, MethodError> + Sync,
    send: impl Fn() -> [u32; 2] + Sync,
) {
    let drops = DropCounter::new();
    let (begun, finished) = (AtomicU32::new(0), AtomicU32::new(0));
    let numbered = |round: u32| {
        let token = drops.token();
        imp!(|_: &Object, _: u32| -> u32 {
            let _held = &token;
            round
        })
    };
    class.replace_method(sel!(double:), numbered(0)).unwrap();

    // Each round makes its own number the answer, in one of three ways.
    let change = |round| {
        begun.store(round, SeqCst);
        let guard = (round % 3 == 0).then(|| intercept(numbered(round)).unwrap());
        if guard.is_some() {
            finished.store(round, SeqCst);
        }
        if round % 3 == 1 {
            class.replace_method(sel!(spare:), numbered(round)).unwrap();
            class.exchange_methods(sel!(double:), sel!(spare:)).unwrap();
        } else {
            class.replace_method(sel!(double:), numbered(round)).unwrap();
        }
        finished.store(round, SeqCst);
    };
    race(change, || {
        let oldest = finished.load(SeqCst);
        let answers = send();
        let possible = oldest..=begun.load(SeqCst);
        assert!(
            answers.iter().all(|it| possible.contains(it)),
            "{answers:?} is not in {possible:?}"
        );
    });

    class.remove_method(sel!(double:)).unwrap();
    class.remove_method(sel!(spare:)).unwrap();
    assert_eq!(drops.count(), (1 + ROUNDS + ROUNDS / 3) as usize, "every body is dropped once");
}

#[test]
fn no_change_is_missed_among_replacements_exchanges_and_class_interceptions() {
    family!();
    let (base, leaf) = (new::<Base>(), new::<Leaf>());
    let intercept = |hook| base.class().intercept(sel!(double:), hook);
    assert_no_change_is_missed(base.class(), intercept, || {
        [base.double(0), msg_send![leaf.as_object(), double: 0u32 => u32]]
    });
}

/// Only the state before an exchange and the state after it can be seen. So once either selector
/// has given its new answer, so must the other, until the next exchange begins.
fn assert_exchange_is_atomic(class: Class, send: impl Fn(Sel) -> String + Sync) {
    let begun = AtomicU32::new(0);
    let exchange = |round| {
        begun.store(round, SeqCst);
        class.exchange_methods(sel!(a), sel!(b)).unwrap();
    };
    race(exchange, || {
        for [first, second] in [[sel!(a), sel!(b)], [sel!(b), sel!(a)]] {
            let round = begun.load(SeqCst);
            let is_done = |selector: Sel| (send(selector) != selector.name()) == (round % 2 == 1);
            let is_torn = is_done(first) && !is_done(second);
            assert!(!is_torn || begun.load(SeqCst) != round, "half of exchange {round} was seen");
        }
    });
}

#[test]
fn an_exchange_of_compiled_methods_is_atomic() {
    family!();
    let (base, leaf) = (new::<Base>(), new::<Leaf>());
    assert_exchange_is_atomic(base.class(), |it| if it == sel!(a) { base.a() } else { leaf.b() });
}

#[test]
fn an_exchange_of_inherited_closures_is_atomic() {
    family!();
    for name in ["a", "b"] {
        Class::of::<Base>().replace_method(Sel::new(name), says(name)).unwrap();
    }
    let leaf = new::<Leaf>();
    assert_exchange_is_atomic(Class::of::<Sub>(), |it| leaf.perform(it, ()).unwrap());
}

#[test]
fn a_method_that_comes_and_goes_with_other_types_is_run_forwarded_or_refused() {
    family!();
    impl Forward for Base {
        fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
            invocation.set_result(String::from("forwarded"));
        }
    }
    let (class, object) = (Class::of::<Base>(), new::<Leaf>());
    let change = |round: u32| {
        let body = if round % 2 == 1 { says("method") } else { imp!(|_: &Base| -> u64 { !0 }) };
        class.add_method(sel!(c), body).unwrap();
        class.remove_method(sel!(c)).unwrap();
    };
    race(change, || match try_msg_send![object, c => String] {
        Ok(answer) => assert!(answer == "method" || answer == "forwarded", "{answer}"),
        Err(error) => assert_eq!(error.kind(), SendErrorKind::Mismatch),
    });
}

#[test]
fn an_object_keeps_its_hook_while_its_class_changes() {
    family!();
    let mut builder = ClassBuilder::new("Flickering", Class::of::<Base>()).unwrap();
    builder.add_method(sel!(a), says("built")).unwrap();
    let (classes, object) = ([Class::of::<Base>(), builder.register().unwrap()], new::<Base>());
    let _guard = object.intercept(sel!(a), wraps("own")).unwrap();
    let change = |round| {
        object.set_class(classes[round as usize % 2]).unwrap();
    };
    race(change, || assert!(["own(a)", "own(built)"].contains(&object.a().as_str())));
}

#[test]
fn no_change_is_missed_among_replacements_exchanges_and_object_interceptions() {
    family!();
    let leaf = new::<Leaf>();
    let intercept = |hook| leaf.intercept(sel!(double:), hook);
    assert_no_change_is_missed(Class::of::<Base>(), intercept, || {
        [leaf.double(0), msg_send![leaf.as_object(), double: 0u32 => u32]]
    });
}
