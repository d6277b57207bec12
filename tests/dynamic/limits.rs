//! Past a limit comes a prompt error, even on a small stack in a debug build.

use std::thread;

use objc_core::limits::{MAX_ARGUMENTS, MAX_DEPTH, MAX_HOPS};
use objc_core::prelude::*;
use objc_core::{ClassError, SendErrorKind};

use crate::fixtures::{Account, Relay, failure, family, handler, invoker, new, relay, says, wraps};
use crate::support::{assert_mentions, panic_of, watchdog};

/// Runs `test` with the stack that a spawned thread has by default.
fn on_a_small_stack(test: fn()) {
    watchdog(move || thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join())
        .expect("the test passes");
}

/// The two ways for one object to pass a message to another.
const LINKS: [fn(&Object) -> Id<Object>; 2] =
    [|next| Id::upcast(relay(next)), |next| Id::upcast(invoker(next))];

fn deposit(object: &Object) -> Result<u32, SendError> {
    try_msg_send![object, deposit: 1u32 => u32]
}

#[test]
fn a_chain_works_up_to_the_limit_and_fails_past_it() {
    on_a_small_stack(|| {
        for link in LINKS {
            let chain = |hops| (0..hops).fold(Id::upcast(new::<Account>()), |next, _| link(&next));
            assert_eq!(failure(deposit(&chain(MAX_HOPS + 1))), SendErrorKind::TooManyHops);
            assert_eq!([100, MAX_HOPS].map(|hops| deposit(&chain(hops)).unwrap()), [1, 1]);
        }
    });
}

#[test]
fn objects_that_forward_to_each_other_are_an_error() {
    on_a_small_stack(|| {
        for link in LINKS {
            let first = new::<Relay>();
            first.next.set(Some(link(&first)));
            assert_mentions(deposit(&first).unwrap_err(), &["deposit:", "forward to each other"]);
            first.next.take();
        }
    });
}

#[test]
fn an_object_that_forwards_to_itself_is_an_error() {
    on_a_small_stack(|| {
        let by_target = new::<Relay>();
        by_target.next.set(Some(Id::upcast(by_target.clone())));
        assert_eq!(failure(deposit(&by_target)), SendErrorKind::Unrecognized);
        by_target.next.take();

        let by_invocation = handler(|invocation| assert!(invocation.invoke().is_err()));
        assert_eq!(failure(deposit(&by_invocation)), SendErrorKind::TooManyHops);
    });
}

#[test]
fn hooks_that_themselves_miss_end_in_an_error_and_leave_forwarding_usable() {
    family!();
    impl Forward for Sub {
        fn forwarding_target(&self, _: Sel) -> Option<Id<Object>> {
            msg_send![self, misspelt_delegate => Option<Id<Object>>]
        }
    }
    impl Forward for Sibling {
        fn does_not_recognize(&self, _: Sel) {
            msg_send![self, misspelt_complaint => ()];
        }
    }
    on_a_small_stack(|| {
        for object in [new::<Sub>().as_object(), &new::<Sibling>()] {
            assert_mentions(panic_of(|| deposit(object)).message, &["misspelt_", "forwarded more"]);
            assert_eq!(deposit(&invoker(&new::<Account>())).unwrap(), 1);
        }
    });
}

#[test]
fn a_resolver_that_asks_about_missing_methods_ends() {
    family!();
    impl Resolve for Sub {
        fn resolve_instance_method(class: Class, selector: Sel) -> bool {
            class.instances_respond_to(selector)
                || class.instances_respond_to(Sel::new(&format!("_{selector}")))
        }
    }
    on_a_small_stack(|| assert_eq!(failure(deposit(&new::<Sub>())), SendErrorKind::Unrecognized));
}

#[test]
fn the_deepest_hierarchy_works_and_one_more_level_is_refused() {
    family!();
    on_a_small_stack(|| {
        let base = Class::of::<Base>();
        let deepest = (base.ancestry().count()..MAX_DEPTH).fold(base, |parent, depth| {
            ClassBuilder::new(&format!("Level{depth}"), parent).unwrap().register().unwrap()
        });
        assert!(matches!(ClassBuilder::new("TooDeep", deepest), Err(ClassError::TooDeep(_))));

        let object = deepest.instantiate_with(Base::default()).unwrap();
        assert!(object.a() == "a" && object.is_kind_of(base));
        base.replace_method(sel!(a), says("changed")).unwrap();
        let _guard = deepest.intercept(sel!(a), wraps("hook")).unwrap();
        assert_eq!(object.a(), "hook(changed)");
        assert_eq!(msg_send![deepest, kind => String], "kind");
        assert_eq!(failure(deposit(&object)), SendErrorKind::Unrecognized);
    });
}

#[test]
fn an_invocation_with_more_arguments_than_any_method_can_take_is_a_mismatch() {
    let mut invocation = Invocation::new(sel!(deposit:));
    (0..=MAX_ARGUMENTS).for_each(|n| invocation.push_argument(n as u32));
    let outcome = invocation.invoke_with_target(&invoker(&new::<Account>()));
    assert_eq!(failure(outcome), SendErrorKind::Mismatch);
}

#[test]
fn a_cycle_that_branches_is_as_prompt_an_error() {
    on_a_small_stack(|| {
        let first = new::<Relay>();
        let listeners = [first.clone(), first.clone()];
        let broadcast = handler(move |it| listeners.iter().for_each(|next| it.forward_to(next)));
        first.next.set(Some(Id::upcast(broadcast)));
        assert_eq!(failure(deposit(&first)), SendErrorKind::TooManyHops);
        first.next.take();
    });
}

#[test]
fn a_resolver_that_asks_about_several_missing_methods_ends_as_promptly() {
    family!();
    impl Resolve for Sub {
        fn resolve_instance_method(class: Class, _: Sel) -> bool {
            [sel!(x), sel!(y), sel!(z)].into_iter().any(|it| class.instances_respond_to(it))
        }
    }
    on_a_small_stack(|| assert_eq!(failure(deposit(&new::<Sub>())), SendErrorKind::Unrecognized));
}
