//! Owned arguments and results are dropped exactly once, however a send ends.

use objc_core::SendErrorKind;
use objc_core::prelude::*;

use crate::Outcome;
use crate::fixtures::{Account, Relay, failure, family, handler, invoker, new, relay};
use crate::support::{DropCounter, DropToken, panic_of};

/// An account, and objects that lead to it in each way.
fn routes() -> [Id<Object>; 5] {
    let (account, hooked) = (new::<Account>(), new::<Account>());
    for selector in [sel!(echo:), sel!(explode:)] {
        let pass = imp!(|_: &Account, token: DropToken| -> DropToken { original!(token) });
        hooked.intercept(selector, pass).unwrap().forever();
    }
    let mixed = invoker(&relay(&invoker(&hooked)));
    [account.as_object(), &hooked, &relay(&account), &invoker(&account), &mixed]
        .map(|it| it.to_id())
}

#[track_caller]
fn assert_drops<T>(expected: usize, send: impl FnOnce(&DropCounter) -> T) -> T {
    let drops = DropCounter::new();
    let outcome = send(&drops);
    assert_eq!(drops.count(), expected);
    outcome
}

#[track_caller]
fn assert_fails(object: &Object, kind: SendErrorKind) {
    let outcome = assert_drops(1, |drops| try_msg_send![object, echo: drops.token() => DropToken]);
    assert_eq!(failure(outcome), kind);
}

#[track_caller]
fn assert_unwinds(object: &Object, expected: usize) {
    let send = |drops: &DropCounter| msg_send![object, echo: drops.token() => DropToken];
    assert_eq!(assert_drops(expected, |drops| panic_of(|| send(drops))).message, "on purpose");
}

#[test]
fn a_value_comes_back_undropped_or_is_discarded_once() {
    for object in routes() {
        assert_drops(0, |drops| msg_send![object, echo: drops.token() => DropToken]);
        assert_drops(0, |drops| {
            object.perform::<DropToken>(sel!(echo:), (drops.token(),)).unwrap()
        });
        assert_drops(1, |drops| msg_send![object, echo: drops.token() => ()]);
    }
}

#[test]
fn a_send_that_is_not_delivered_drops_each_argument() {
    for object in routes() {
        let outcomes = assert_drops(7, |drops| {
            let token = || drops.token();
            [
                failure(try_msg_send![object, lose: token(), and: token() => DropToken]),
                failure(try_msg_send![object, echo: token() => u8]),
                failure(try_msg_send![object, deposit_many: token(), times: token() => u32]),
                failure(object.perform::<()>(sel!(echo:), (token(), token()))),
            ]
        });
        assert_eq!(outcomes[0], SendErrorKind::Unrecognized);
        assert_eq!(outcomes[1..], [SendErrorKind::Mismatch; 3]);
    }
}

#[test]
fn a_panic_in_the_method_drops_the_argument() {
    for object in routes() {
        assert_drops(1, |drops| {
            panic_of(|| msg_send![object, explode: drops.token() => DropToken])
        });
        assert_drops(1, |drops| panic_of(|| msg_send![object, explode: drops.token() => ()]));
    }
}

#[test]
fn a_cycle_or_an_unforwardable_result_drops_the_argument() {
    let first = new::<Relay>();
    assert_drops(1, |drops| {
        assert!(try_msg_send![first, echo: drops.token(); fn(DropToken) -> &str].is_err());
    });
    for second in [relay(&first).as_object(), &invoker(&first)] {
        first.next.set(Some(second.to_id()));
        assert_fails(&first, SendErrorKind::TooManyHops);
    }
    first.next.take();
}

#[test]
fn a_handler_that_gives_no_usable_result_drops_the_argument() {
    assert_fails(&handler(|_| ()), SendErrorKind::WrongResult);
    let wrong_type = handler(|invocation| {
        let token = invocation.take_argument::<DropToken>(0).unwrap();
        invocation.set_result(Some(token));
    });
    assert_fails(&wrong_type, SendErrorKind::WrongResult);
    let takes_the_result = handler(|invocation| {
        invocation.forward_to(&new::<Account>());
        invocation.take_result::<DropToken>().unwrap();
    });
    assert_fails(&takes_the_result, SendErrorKind::WrongResult);
    let invokes_twice = handler(|invocation| {
        invocation.forward_to(&new::<Account>());
        invocation.forward_to(&new::<Account>());
    });
    assert_fails(&invokes_twice, SendErrorKind::Consumed);
}

#[test]
fn a_replaced_argument_or_result_is_dropped_and_the_last_result_is_not() {
    let object = handler(|invocation| {
        let spare = invocation.argument::<DropToken>(0).unwrap().clone();
        invocation.set_argument(0, spare.clone()).unwrap();
        invocation.set_result(spare.clone());
        invocation.forward_to(&new::<Account>());
        invocation.set_result(spare);
    });
    assert_drops(3, |drops| msg_send![object, echo: drops.token() => DropToken]);
}

#[test]
fn a_panic_in_a_handler_drops_the_argument_and_the_result() {
    assert_unwinds(&handler(|_| panic!("on purpose")), 1);
    let after_invoking = handler(|invocation| {
        invocation.forward_to(&new::<Account>());
        panic!("on purpose");
    });
    assert_unwinds(&after_invoking, 1);
    let after_setting = handler(|invocation| {
        invocation.set_result(invocation.argument::<DropToken>(0).unwrap().clone());
        panic!("on purpose");
    });
    assert_unwinds(&after_setting, 2);
}

#[test]
fn a_panic_in_any_other_hook_drops_the_argument() -> Outcome {
    family!();
    let (class, object) = (Class::of::<Base>(), new::<Base>());
    let target = imp!(|_: &Base, _: Sel| -> Option<Id<Object>> { panic!("on purpose") });
    for (class, selector, hook) in [
        (class, sel!(forwarding_target:), target),
        (class, sel!(does_not_recognize:), imp!(|_: &Base, _: Sel| { panic!("on purpose") })),
        (
            class.metaclass(),
            sel!(resolve_instance_method:),
            imp!(|_: Class, _: Sel| -> bool { panic!("on purpose") }),
        ),
    ] {
        let _guard = class.intercept(selector, hook)?;
        assert_unwinds(&object, 1);
    }
    Ok(())
}

#[test]
fn a_panic_in_an_interception_drops_the_argument_or_the_result() -> Outcome {
    let before = imp!(|_: &Account, _token: DropToken| -> DropToken { panic!("on purpose") });
    let after = imp!(|_: &Account, token: DropToken| -> DropToken {
        let _result = original!(token);
        panic!("on purpose")
    });
    for hook in [before, after] {
        let account = new::<Account>();
        let _guard = account.intercept(sel!(echo:), hook)?;
        assert_unwinds(&account, 1);
        assert_unwinds(&invoker(&account), 1);
    }
    Ok(())
}

#[test]
fn a_missing_original_or_a_refused_direct_call_drops_the_argument() {
    let pass = imp!(|_: &Account, token: DropToken| -> DropToken { original!(token) });
    let call = |object: &Object, token| pass.call::<DropToken>(object, sel!(echo:), (token,));
    assert_drops(1, |drops| panic_of(|| call(&new::<Account>(), drops.token())));
    assert!(assert_drops(1, |drops| call(&new::<Object>(), drops.token())).is_err());
}

#[test]
fn a_temporary_target_lives_through_its_method_and_is_then_freed() {
    #[objc_class]
    struct Spawner {
        base: Object,
        drops: DropCounter,
    }
    impl Forward for Spawner {
        fn forwarding_target(&self, _: Sel) -> Option<Id<Object>> {
            let (token, drops) = (self.drops.token(), self.drops.clone());
            Some(Id::upcast(handler(move |invocation| {
                let _held = &token;
                invocation.set_result(drops.count());
            })))
        }
    }
    let seen = assert_drops(
        1,
        |drops| msg_send![Id::new(Spawner { base: Object::new(), drops: drops.clone() }), count => usize],
    );
    assert_eq!(seen, 0);
}

#[test]
fn a_result_is_dropped_if_dropping_an_unused_argument_panics() {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("on purpose");
        }
    }
    let object = handler(|invocation| {
        let token = invocation.take_argument::<DropToken>(0).unwrap();
        invocation.set_result(token);
        invocation.push_argument(Bomb);
    });
    assert_unwinds(&object, 1);
}
