//! Interceptions: on a class, on one object and on one thread.

use std::sync::Barrier;
use std::thread;

use objc_core::prelude::*;

use crate::Outcome;
use crate::fixtures::{family, new, says, says_selector, wraps};

#[test]
fn a_subclass_hook_runs_before_its_superclass_hook_in_either_order() -> Outcome {
    family!();
    let mut hooks = [(Class::of::<Sub>(), "sub"), (Class::of::<Base>(), "base")];
    for _ in 0..2 {
        let guards = hooks.map(|(class, label)| class.intercept(sel!(a), wraps(label)).unwrap());
        assert_eq!([new::<Sub>().a(), new::<Sibling>().a()], ["sub(base(a))", "base(a)"]);
        drop(guards);
        assert_eq!([new::<Sub>().a(), new::<Sibling>().a()], ["a", "a"]);
        hooks.reverse();
    }
    Ok(())
}

#[test]
fn the_body_sees_the_selector_that_was_sent() -> Outcome {
    family!();
    let object = new::<Sub>();
    Class::of::<Base>().add_method(sel!(save), says_selector())?;
    let _guards = [
        Class::of::<Base>().intercept(sel!(save), wraps("1"))?,
        Class::of::<Sub>().intercept(sel!(save), wraps("2"))?,
        object.intercept(sel!(save), wraps("3"))?,
    ];
    assert_eq!(msg_send![object, save => String], "3(2(1(save)))");
    Ok(())
}

#[test]
fn guards_drop_in_any_order() {
    family!();
    let object = new::<Base>();
    let on_class = |label| object.class().intercept(sel!(a), wraps(label)).ok();
    let on_object = |label| object.intercept(sel!(a), wraps(label)).ok();
    let on_thread = |label| object.class().intercept_on_this_thread(sel!(a), wraps(label)).ok();
    let labels = ["old", "middle", "new"];

    for install in [&on_class as &dyn Fn(_) -> _, &on_object, &on_thread] {
        for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
            let mut guards = labels.map(install);
            assert_eq!(object.a(), "new(middle(old(a)))");
            for index in order {
                guards[index] = None;
                let left = labels.iter().zip(&guards).filter(|(_, guard)| guard.is_some());
                let expected = left.fold("a".into(), |all, (label, _)| format!("{label}({all})"));
                assert_eq!(object.a(), expected);
            }
        }
    }
}

#[test]
fn an_interception_reaches_whatever_the_body_is_by_then() -> Outcome {
    family!();
    let class = Class::of::<Sub>();
    let guard = class.intercept(sel!(a), wraps("hook"))?;
    Class::of::<Base>().replace_method(sel!(a), says("replaced"))?;
    assert_eq!(new::<Sub>().a(), "hook(replaced)");
    class.add_method(sel!(a), says("added"))?;
    assert_eq!(new::<Sub>().a(), "hook(added)");
    drop(guard);
    assert_eq!(new::<Sub>().a(), "added");
    Ok(())
}

#[test]
fn an_object_interception_changes_no_other_object_and_not_the_class() -> Outcome {
    family!();
    let (object, other) = (new::<Sub>(), new::<Sub>());
    let _own = object.intercept(sel!(a), wraps("own"))?;
    let _other = other.intercept(sel!(b), wraps("other"))?;
    let _class = Class::of::<Sub>().intercept(sel!(a), wraps("class"))?;
    assert_eq!([object.a(), object.b()], ["own(class(a))", "b"]);
    assert_eq!([other.a(), other.b()], ["class(a)", "other(b)"]);
    assert_eq!(object.class(), Class::of::<Sub>());
    assert!(object.is_member_of(Class::of::<Sub>()) && object.downcast_ref::<Sub>().is_some());
    Ok(())
}

#[test]
fn a_super_send_skips_the_hooks_of_the_object_and_its_class() -> Outcome {
    family!();
    let object = new::<Sub>();
    let _guards = [
        object.intercept(sel!(a), wraps("own"))?,
        Class::of::<Sub>().intercept(sel!(a), wraps("sub"))?,
        Class::of::<Base>().intercept(sel!(a), wraps("base"))?,
    ];
    assert_eq!(object.super_a(), "base(a)");
    Ok(())
}

#[test]
fn a_class_method_is_intercepted_for_subclasses_or_for_one_class_object() -> Outcome {
    family!();
    let (base, sub) = (Class::of::<Base>(), Class::of::<Sub>());
    let send = || [base, sub, Class::of::<Leaf>()].map(|class| msg_send![class, kind => String]);
    let wide = sub.metaclass().intercept(sel!(kind), wraps("wide"))?;
    let narrow = sub.as_object().intercept(sel!(kind), wraps("narrow"))?;
    assert_eq!(send(), ["kind", "narrow(wide(kind))", "wide(kind)"]);
    assert_eq!(sub.as_object().as_class(), Some(sub));
    drop((wide, narrow));
    assert_eq!(send(), ["kind"; 3]);
    Ok(())
}

#[test]
fn each_thread_sees_only_its_own_mock() {
    family!();
    let (object, together) = (new::<Sub>(), Barrier::new(3));
    let send_with = |mock: Option<&'static str>| {
        let class = Class::of::<Base>();
        let _guard = mock.map(|mock| class.intercept_on_this_thread(sel!(a), wraps(mock)));
        together.wait();
        let answer = object.a();
        together.wait();
        answer
    };
    let answers = thread::scope(|scope| {
        [Some("one"), Some("two"), None]
            .map(|mock| scope.spawn(move || send_with(mock)))
            .map(|thread| thread.join().unwrap())
    });
    assert_eq!(answers, ["one(a)", "two(a)", "a"]);
}

#[test]
fn a_guard_may_be_dropped_on_another_thread() -> Outcome {
    family!();
    let object = new::<Base>();
    let guards = [
        object.intercept(sel!(a), wraps("own"))?,
        object.class().intercept_on_this_thread(sel!(a), wraps("thread"))?,
    ];
    assert_eq!(object.a(), "own(thread(a))");
    thread::spawn(move || drop(guards)).join().unwrap();
    assert_eq!(object.a(), "a");
    Ok(())
}

#[test]
fn forever_outlasts_the_guard() -> Outcome {
    family!();
    let object = new::<Base>();
    object.intercept(sel!(a), wraps("own"))?.forever();
    object.class().intercept(sel!(a), wraps("class"))?.forever();
    assert_eq!(object.a(), "own(class(a))");
    assert_eq!(object.class().method(sel!(a)).unwrap().interceptions(), 1);
    Ok(())
}

#[test]
fn an_object_hook_outlives_the_removal_of_its_method_as_a_class_hook_does() -> Outcome {
    family!();
    let object = new::<Base>();
    let _guards = [
        object.intercept(sel!(a), says("own"))?,
        object.class().intercept(sel!(b), says("class"))?,
    ];
    object.class().remove_method(sel!(a))?;
    object.class().remove_method(sel!(b))?;
    assert_eq!([try_msg_send![object, b]?, try_msg_send![object, a]?], ["class", "own"]);
    Ok(())
}

#[test]
fn an_object_hook_is_passed_over_while_its_method_has_other_types() -> Outcome {
    let class = ClassBuilder::new("Retyped", Class::of::<Object>())?.register()?;
    let object = class.instantiate()?;
    class.add_method(sel!(size), imp!(|_: &Object| -> u8 { 1 }))?;
    let _narrow = object.intercept(sel!(size), imp!(|_: &Object| -> u8 { original!() + 1 }))?;
    assert_eq!(msg_send![object, size => u8], 2);

    class.remove_method(sel!(size))?;
    class.add_method(sel!(size), imp!(|_: &Object| -> String { "one".into() }))?;
    assert_eq!(msg_send![object, size => String], "one");
    let loud = object.intercept(sel!(size), imp!(|_: &Object| -> String { original!() + "!" }))?;
    assert_eq!(msg_send![object, size => String], "one!");
    drop(loud);
    assert_eq!(msg_send![object, size => String], "one");

    class.remove_method(sel!(size))?;
    class.add_method(sel!(size), imp!(|_: &Object| -> u8 { 5 }))?;
    assert_eq!(msg_send![object, size => u8], 6);
    Ok(())
}
