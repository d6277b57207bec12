//! A closure's captures are dropped exactly when no call is using them.

use std::sync::{Arc, Barrier};
use std::thread;

use objc_core::Interception;
use objc_core::prelude::*;

use crate::Outcome;
use crate::fixtures::{family, new, says, wraps};
use crate::support::{DropCounter, panic_of};

/// A body that holds a token of `drops`, runs `during`, and returns the count at that point.
fn counted(drops: &DropCounter, during: impl Fn() + Send + Sync + 'static) -> Imp {
    let (token, drops) = (drops.token(), drops.clone());
    imp!(|_: &Object| -> String {
        let _held = &token;
        during();
        format!("{} dropped", drops.count())
    })
}

type Install = fn(&Object, Sel, Imp) -> Interception;

const SITES: [Install; 3] = [
    |object, selector, body| object.class().intercept(selector, body).unwrap(),
    |object, selector, body| object.class().intercept_on_this_thread(selector, body).unwrap(),
    |object, selector, body| object.intercept(selector, body).unwrap(),
];

#[test]
fn replacing_a_closure_drops_it_though_many_caches_held_it() -> Outcome {
    family!();
    let (class, drops) = (Class::of::<Base>(), DropCounter::new());
    class.replace_method(sel!(a), counted(&drops, || ()))?;
    let watched = new::<Sibling>();
    let _guard = watched.intercept(sel!(a), imp!(|_: &Base| -> String { original!() }))?;
    let answers = [new::<Base>().a(), new::<Leaf>().a(), new::<Sub>().super_a(), watched.a()];
    assert_eq!(answers, ["0 dropped"; 4]);

    let old = class.replace_method(sel!(a), says("next"))?;
    assert_eq!(drops.count(), 0);
    drop(old);
    assert_eq!(drops.count(), 1);
    Ok(())
}

#[test]
fn a_replacement_that_calls_its_original_keeps_it_alive() -> Outcome {
    family!();
    let (class, drops) = (Class::of::<Base>(), DropCounter::new());
    class.replace_method(sel!(a), counted(&drops, || ()))?;
    class.replace_method(sel!(a), wraps("outer"))?;
    assert_eq!(new::<Base>().a(), "outer(0 dropped)");
    class.remove_method(sel!(a))?;
    assert_eq!(drops.count(), 1);
    Ok(())
}

#[test]
fn dropping_a_guard_drops_the_captures() {
    family!();
    for install in SITES {
        let (object, drops) = (new::<Leaf>(), DropCounter::new());
        let guard = install(&object, sel!(a), counted(&drops, || ()));
        assert_eq!(object.a(), "0 dropped");
        drop(guard);
        assert_eq!(drops.count(), 1);
    }
}

#[test]
fn a_hook_that_drops_its_own_guard_finishes_with_its_captures_alive() {
    family!();
    for install in SITES {
        let (object, drops) = (new::<Sub>(), DropCounter::new());
        let guard = Arc::new(Ivar::new(None));
        let own_guard = guard.clone();
        guard.set(Some(install(&object, sel!(a), counted(&drops, move || own_guard.set(None)))));
        assert_eq!(object.a(), "0 dropped");
        assert_eq!(drops.count(), 1);
        assert_eq!(object.a(), "a");
    }
}

#[test]
fn a_body_that_replaces_itself_finishes_with_its_captures_alive() -> Outcome {
    family!();
    let (class, drops) = (Class::of::<Base>(), DropCounter::new());
    let replace = move || drop(class.replace_method(sel!(a), says("next")));
    class.replace_method(sel!(a), counted(&drops, replace))?;
    assert_eq!(new::<Sub>().a(), "0 dropped");
    assert_eq!(drops.count(), 1);
    assert_eq!(new::<Sub>().a(), "next");
    Ok(())
}

#[test]
fn a_call_on_another_thread_finishes_in_the_old_body_and_then_drops_it() -> Outcome {
    family!();
    let (class, drops, step) = (Class::of::<Base>(), DropCounter::new(), Arc::new(Barrier::new(2)));
    let inside = step.clone();
    let pause = move || {
        inside.wait();
        inside.wait();
    };
    class.replace_method(sel!(a), counted(&drops, pause))?;
    let caller = thread::spawn(|| new::<Sub>().a());
    step.wait();
    class.replace_method(sel!(a), says("next"))?;
    assert_eq!(new::<Sub>().a(), "next");
    step.wait();
    assert_eq!(caller.join().unwrap(), "0 dropped");
    assert_eq!(drops.count(), 1);
    Ok(())
}

#[test]
fn a_panic_in_a_hook_does_not_leak_its_captures() {
    family!();
    for install in SITES {
        let (object, drops) = (new::<Base>(), DropCounter::new());
        let guard = install(&object, sel!(a), counted(&drops, || panic!("in the hook")));
        assert_eq!(panic_of(|| object.a()).message, "in the hook");
        drop(guard);
        assert_eq!((drops.count(), object.a()), (1, "a".into()));
    }
}

#[test]
fn an_object_dies_with_its_hooks_though_their_guards_remain() -> Outcome {
    family!();
    let (object, drops) = (new::<Base>(), DropCounter::new());
    let _guard = object.intercept(sel!(a), counted(&drops, || ()))?;
    object.intercept(sel!(b), counted(&drops, || ()))?.forever();
    assert_eq!([object.a(), object.b()], ["0 dropped"; 2]);
    drop(object);
    assert_eq!(drops.count(), 2);
    Ok(())
}

#[test]
fn dropping_a_guard_frees_an_object_that_its_own_hook_retains() -> Outcome {
    family!();
    let object = new::<Base>();
    let (retained, weak) = (object.clone(), object.to_weak());
    let guard = object.intercept(sel!(a), imp!(|_: &Base| -> String { retained.b() }))?;
    drop(object);
    assert_eq!(msg_send![weak, a], "b");
    drop(guard);
    assert!(weak.upgrade().is_none());
    Ok(())
}

#[test]
fn a_running_call_of_one_method_does_not_hold_the_captures_of_another() {
    family!();
    for install in SITES {
        let (object, drops) = (new::<Base>(), DropCounter::new());
        let other = Ivar::new(Some(install(&object, sel!(b), counted(&drops, || ()))));
        let ends_other = imp!(|_: &Base| -> String {
            other.set(None);
            format!("{} dropped", drops.count())
        });
        let _guard = install(&object, sel!(a), ends_other);
        assert_eq!(object.a(), "1 dropped");
    }
}
