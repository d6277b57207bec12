//! What a handler can do with an `Invocation`, and invocations built by hand.

use objc_core::prelude::*;
use objc_core::{Argument, ArgumentError, InvocationTarget, SendErrorKind};

use crate::Outcome;
use crate::fixtures::{Account, Handler, failure, handler, invoker, new, relay};
use crate::support::assert_mentions;

/// A handler that makes `change` to each message and then sends it to `account`.
fn editor(account: &Id<Account>, change: fn(&mut Invocation<'_>)) -> Id<Handler> {
    let account = account.clone();
    handler(move |invocation| {
        invocation.set_target(account.clone());
        change(invocation);
        // The invocation holds the error for the sender.
        let _ = invocation.invoke();
    })
}

#[test]
fn it_holds_the_receiver_the_selector_and_the_arguments_from_zero() {
    let object = handler(|invocation| {
        let InvocationTarget::Borrowed(target) = invocation.target() else { panic!("no target") };
        let receiver = target.to_id();
        assert_eq!(invocation.selector(), sel!(fetch:times:));
        assert_eq!(invocation.argument::<str>(0), Ok("ball"));
        assert_eq!(invocation.argument::<u32>(1), Ok(&2));
        assert!(invocation.result_type().unwrap().is::<Id<Object>>());
        invocation.set_result(receiver);
    });
    assert_eq!(msg_send![object, fetch: "ball", times: 2u32 => Id<Object>], object);
}

#[test]
fn a_bad_index_or_type_is_an_error_that_changes_nothing() {
    let mut invocation = Invocation::new(sel!(deposit:));
    invocation.push_argument(5u32);
    let out_of_range = ArgumentError::OutOfRange { index: 1, count: 1 };
    assert_eq!(invocation.argument::<u32>(1).unwrap_err(), out_of_range);
    assert_eq!(invocation.set_argument(1, 0u32).unwrap_err(), out_of_range);
    assert_eq!(invocation.remove(1).unwrap_err(), out_of_range);
    assert_mentions(invocation.take_argument::<i32>(0).unwrap_err(), &["`u32`", "`i32`"]);
    assert_eq!(invocation.result::<u32>(), Err(ArgumentError::NoResult));
    assert_eq!(invocation.argument::<u32>(0), Ok(&5));
}

#[test]
fn the_sender_gets_the_last_result_whether_set_or_invoked() {
    let invoked_last = editor(&new(), |invocation| invocation.set_result(99u32));
    assert_eq!(msg_send![invoked_last, deposit: 2u32 => u32], 2);

    let set_last = handler(|invocation| {
        invocation.forward_to(&new::<Account>());
        invocation.set_result(invocation.result::<u32>().unwrap() + 100);
    });
    assert_eq!(msg_send![set_last, deposit: 2u32 => u32], 102);
}

#[test]
fn no_result_or_one_of_another_type_is_an_error_unless_none_is_wanted() {
    for object in [handler(|_| ()), handler(|invocation| invocation.set_result(1i32))] {
        let error = try_msg_send![object, count => u32].unwrap_err();
        assert_eq!(error.kind(), SendErrorKind::WrongResult);
        assert_mentions(error, &["-[Handler count]", "`u32`"]);
        assert!(try_msg_send![object, count => ()].is_ok());
    }
}

#[test]
fn an_object_result_is_checked_by_class() {
    let object =
        handler(|invocation| invocation.set_result(Id::upcast::<Object>(new::<Account>())));
    assert_eq!(msg_send![object, make => Id<Account>].deposit(1), 1);
    assert_eq!(failure(try_msg_send![object, make => Id<Handler>]), SendErrorKind::WrongClass);
}

#[test]
fn the_targets_error_reaches_the_sender_unless_the_handler_recovers() {
    let error = try_msg_send![invoker(&new::<Account>()), fly => u32].unwrap_err();
    assert!(error.to_string().starts_with("-[Account fly]: unrecognized selector"));

    let recovers = handler(|invocation| {
        assert!(invocation.invoke_with_target(&new::<Account>()).is_err());
        invocation.set_result(0u32);
    });
    assert_eq!(msg_send![recovers, fly => u32], 0);
}

#[test]
fn a_handler_changes_an_argument() {
    let object = editor(&new(), |invocation| invocation.set_argument(1, 10u32).unwrap());
    assert_eq!(msg_send![object, deposit_many: 2u32, times: 3u32 => u32], 20);

    let breaks = editor(&new(), |invocation| invocation.set_argument(0, "two").unwrap());
    assert_eq!(failure(try_msg_send![breaks, deposit: 2u32 => u32]), SendErrorKind::Mismatch);
}

#[test]
fn a_handler_changes_the_selector_and_the_argument_list_together() {
    let appends = editor(&new(), |invocation| {
        invocation.set_selector(sel!(deposit_many:times:));
        invocation.push_argument(3u32);
    });
    assert_eq!(msg_send![appends, deposit: 2u32 => u32], 6);

    let removes = editor(&new(), |invocation| {
        invocation.set_selector(sel!(deposit:));
        invocation.remove(0).unwrap();
    });
    assert_eq!(msg_send![removes, skip: "this", pay: 4u32 => u32], 4);
}

#[test]
fn a_handler_writes_through_a_mutable_argument_and_lends_it_again() {
    let object = handler(|invocation| {
        for deposit in [1, 20] {
            let (account, before) = (new::<Account>(), *invocation.argument::<u32>(0).unwrap());
            account.deposit(before + deposit);
            invocation.invoke_with_target(&account).unwrap();
        }
        *invocation.argument_mut::<u32>(0).unwrap() += 300;
    });
    let mut balance = 0u32;
    msg_send![object, read_into: &mut balance => ()];
    assert_eq!(balance, 321);
}

#[test]
fn copied_and_borrowed_arguments_serve_any_number_of_full_sends() {
    let account = new::<Account>();
    let targets = [account.as_object().to_id(), Id::upcast(relay(&account))];
    let twice = handler(move |invocation| targets.iter().for_each(|it| invocation.forward_to(it)));
    assert_eq!(msg_send![twice, deposit: 1u32 => u32], 2);
    assert_eq!(msg_send![twice, deposit_all: &[2u32, 3][..], note: "pay" => u32], 12);
    assert_eq!(msg_send![twice, copy_from: &*account => u32], 48);
    assert_eq!(account.notes.get(), ["pay", "pay"]);
}

#[test]
fn an_owned_argument_is_used_up_until_it_is_set_again() -> Outcome {
    let account = new::<Account>();
    let mut invocation = Invocation::new(sel!(note:));
    invocation.set_target(&*account);
    invocation.push_argument(String::from("first"));
    invocation.invoke()?;
    assert_eq!(failure(invocation.invoke()), SendErrorKind::Consumed);
    assert_eq!(invocation.argument::<String>(0), Err(ArgumentError::Consumed));
    invocation.set_argument(0, String::from("second"))?;
    invocation.invoke()?;
    assert_eq!(account.notes.get(), ["first", "second"]);
    Ok(())
}

#[test]
fn invoking_on_nil_runs_nothing_and_leaves_the_default() {
    let account = new::<Account>();
    let nil = editor(&account, |invocation| invocation.set_target(None::<Id<Account>>));
    assert_eq!(msg_send![nil, deposit: 5u32 => u32], 0);
    assert_eq!(msg_send![nil, name => String], "");
    assert_eq!(msg_send![nil, itself => Option<Id<Account>>], None::<Id<Account>>);
    assert_eq!(failure(try_msg_send![nil, itself => Id<Account>]), SendErrorKind::Nil);
    assert_eq!(account.balance.get(), 0);
}

#[test]
fn one_built_by_hand_borrows_its_arguments_and_yields_each_result() -> Outcome {
    let (account, amounts, note) = (new::<Account>(), vec![1u32, 2], String::from("by hand"));
    let mut invocation = Invocation::new(sel!(deposit_all:note:));
    invocation.push(Argument::borrowed(amounts.as_slice()));
    invocation.push(Argument::borrowed(note.as_str()));
    assert_eq!(failure(invocation.invoke()), SendErrorKind::Nil);

    invocation.set_target(account.to_weak());
    for balance in [3, 6] {
        invocation.invoke()?;
        assert_eq!(invocation.take_result::<u32>()?, balance);
    }
    drop(account);
    assert_eq!(failure(invocation.invoke()), SendErrorKind::Nil);
    Ok(())
}

#[test]
fn it_never_holds_a_result_that_borrows() {
    let outcome = Invocation::new(sel!(currency)).invoke_with_target(&new::<Account>());
    assert_eq!(failure(outcome), SendErrorKind::BorrowedResult);
}

#[test]
fn one_that_is_invoked_again_is_checked_against_each_target() -> Outcome {
    #[objc_class]
    #[derive(Default)]
    struct Doubler {
        base: Object,
    }

    #[objc_methods]
    impl Doubler {
        fn apply(&self, x: u32) -> u32 {
            x * 2
        }
    }

    #[objc_class]
    #[derive(Default)]
    struct Speller {
        base: Object,
    }

    #[objc_methods]
    impl Speller {
        fn apply(&self, x: u32) -> String {
            x.to_string()
        }
    }

    let (doubler, speller) = (Id::<Doubler>::default(), Id::<Speller>::default());
    let mut invocation = Invocation::new(sel!(apply:));
    invocation.push_argument(1u32);
    for x in 2..4u32 {
        invocation.set_argument(0, x)?;
        invocation.invoke_with_target(&doubler)?;
        assert_eq!(invocation.take_result::<u32>()?, x * 2);
        invocation.set_argument(0, x)?;
        invocation.invoke_with_target(&speller)?;
        assert_eq!(invocation.take_result::<String>()?, x.to_string());
    }
    invocation.set_argument(0, 1u8)?;
    let error = invocation.invoke_with_target(&doubler).unwrap_err();
    assert_eq!(error.kind(), SendErrorKind::Mismatch);
    Ok(())
}
