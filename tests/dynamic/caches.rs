//! A call site that has been used before sees every change at once.

use std::thread;

use objc_core::SendErrorKind;
use objc_core::prelude::*;

use crate::Outcome;
use crate::fixtures::{Account, failure, family, new, relay, says, wraps};

/// Checks `send` until its caches are warm, even those of a method that keeps changing, here and on another thread.
#[track_caller]
fn assert_all<const N: usize>(send: impl Fn() -> [String; N] + Sync, expected: &str) {
    for _ in 0..20 {
        assert_eq!(send(), [expected; N]);
    }
    assert_eq!(thread::scope(|scope| scope.spawn(&send).join().unwrap()), [expected; N]);
}

/// Changes the method that returns its own name in every way, checking `send` after each.
fn assert_follows<const N: usize>(
    class: Class,
    selector: Sel,
    send: impl Fn() -> [String; N] + Sync,
) -> Outcome {
    assert_all(&send, selector.name());
    let written =
        class.replace_method(selector, imp!(|_: &Object| -> String { "plain".into() }))?;
    assert_all(&send, "plain");
    class.replace_method(selector, says("closure"))?;
    assert_all(&send, "closure");
    let guard = class.intercept(selector, wraps("hook"))?;
    assert_all(&send, "hook(closure)");
    class.add_method(sel!(spare), says("spare"))?;
    class.exchange_methods(selector, sel!(spare))?;
    assert_all(&send, "hook(spare)");
    drop(guard);
    assert_all(&send, "spare");
    class.replace_method(selector, written.unwrap())?;
    assert_all(&send, selector.name());
    Ok(())
}

#[test]
fn every_kind_of_send_follows_an_instance_method() -> Outcome {
    family!();
    let (base, leaf, watched) = (new::<Base>(), new::<Leaf>(), new::<Leaf>());
    let (any, relay) = (leaf.as_object(), relay(&leaf));
    let _guard = watched.intercept(sel!(a), imp!(|_: &Leaf| -> String { original!() }))?;
    assert_follows(Class::of::<Base>(), sel!(a), || {
        [
            base.a(),
            leaf.a(),
            watched.a(),
            leaf.super_a(),
            msg_send![leaf, a],
            msg_send![any, a => String],
            msg_send![relay, a => String],
            any.perform(sel!(a), ()).unwrap(),
        ]
    })
}

#[test]
fn every_kind_of_send_follows_a_class_method() -> Outcome {
    family!();
    let (base, leaf) = (Class::of::<Base>(), Class::of::<Leaf>());
    assert_follows(base.metaclass(), sel!(kind), || {
        [
            Base::kind(base),
            msg_send![base, kind => String],
            msg_send![leaf, kind => String],
            msg_send![leaf, super_kind => String],
            leaf.perform(sel!(kind), ()).unwrap(),
        ]
    })
}

#[test]
fn a_send_that_discards_the_result_follows_changes_too() -> Outcome {
    family!();
    let (object, account) = (Id::upcast::<Object>(new::<Leaf>()), new::<Account>());
    let send = || msg_send![object, double: 5u32 => ()];
    send();
    let target = account.clone();
    let deposit = imp!(|_: &Base, n: u32| -> u32 { target.deposit(n) });
    Class::of::<Base>().replace_method(sel!(double:), deposit)?;
    send();
    assert_eq!(account.balance.get(), 5);
    Ok(())
}

#[test]
fn an_override_is_unaffected_by_changes_above_it() -> Outcome {
    family!();
    let leaf = new::<Leaf>();
    Class::of::<Sub>().add_method(sel!(a), says("override"))?;
    assert_all(|| [leaf.a()], "override");
    Class::of::<Base>().replace_method(sel!(a), says("new"))?;
    let _guard = Class::of::<Base>().intercept(sel!(a), wraps("hook"))?;
    assert_all(|| [leaf.a()], "override");
    Ok(())
}

#[test]
fn a_site_that_missed_finds_a_late_method_and_then_a_closer_one() -> Outcome {
    family!();
    let leaf = new::<Leaf>();
    let send = || try_msg_send![leaf, late => String];
    for _ in 0..3 {
        assert_eq!(failure(send()), SendErrorKind::Unrecognized);
        assert!(!leaf.responds_to(sel!(late)));
    }
    Class::of::<Base>().add_method(sel!(late), says("far"))?;
    assert!(leaf.responds_to(sel!(late)));
    assert_all(|| [send().unwrap()], "far");
    Class::of::<Sub>().add_method(sel!(late), says("near"))?;
    assert_all(|| [send().unwrap()], "near");
    Ok(())
}

#[test]
fn adding_a_method_ends_forwarding_in_subclasses_too() -> Outcome {
    family!();
    impl Forward for Base {
        fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
            invocation.set_result(String::from("forwarded"));
        }
    }
    let leaf = new::<Leaf>();
    let send = || [msg_send![leaf, late => String]];
    assert_all(send, "forwarded");
    assert!(!leaf.responds_to(sel!(late)));
    Class::of::<Base>().add_method(sel!(late), says("added"))?;
    assert_all(send, "added");
    assert!(leaf.responds_to(sel!(late)));
    Class::of::<Base>().remove_method(sel!(late))?;
    assert_all(send, "forwarded");
    Ok(())
}

#[test]
fn changes_reach_a_cache_that_has_grown() -> Outcome {
    family!();
    let (class, leaf) = (Class::of::<Base>(), new::<Leaf>());
    let selectors: Vec<_> = (0..300).map(|n| Sel::new(&format!("numbered_{n}"))).collect();
    for offset in [0, 1000] {
        for (n, &selector) in selectors.iter().enumerate() {
            class.replace_method(selector, imp!(|_: &Base| -> usize { n + offset }))?;
        }
        for (n, &selector) in selectors.iter().enumerate() {
            assert_eq!(leaf.perform::<usize>(selector, ())?, n + offset);
        }
    }
    Ok(())
}

/// Such methods are left out of the caches.
#[test]
fn sends_follow_methods_that_never_stop_changing() -> Outcome {
    family!();
    let (class, leaf) = (Class::of::<Base>(), new::<Leaf>());
    let description = leaf.description();
    for round in 0..3000 {
        let expected = if round % 2 == 0 { ["a", "b"] } else { ["b", "a"] };
        assert_eq!([leaf.a(), leaf.b()], expected);
        assert_eq!(leaf.description(), description);
        class.exchange_methods(sel!(a), sel!(b))?;
    }
    Ok(())
}
