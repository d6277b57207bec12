//! `KeptInvocation`: messages that outlive their sender.

use std::rc::Rc;
use std::sync::Arc;
use std::thread;

use objc_core::prelude::*;
use objc_core::{Argument, ArgumentError, SendErrorKind};

use crate::Outcome;
use crate::fixtures::{Account, failure, handler, new, relay};
use crate::support::DropCounter;

/// Keeps the message that `send` sends.
fn record(send: impl FnOnce(&Object)) -> Result<KeptInvocation, ArgumentError> {
    let kept = Arc::new(Ivar::new(None));
    let slot = kept.clone();
    send(&handler(move |invocation| slot.set(Some(invocation.keep()))));
    kept.take().expect("a message was forwarded")
}

#[test]
fn it_copies_borrowed_arguments_and_runs_on_any_thread_any_number_of_times() -> Outcome {
    let account = new::<Account>();
    let kept = record(|recorder| {
        let (amounts, note) = (vec![1u32, 2], String::from("later"));
        msg_send![recorder, deposit_all: amounts.as_slice(), note: note.as_str() => ()];
    })?;
    let kept = kept.with_target(account.clone());
    assert_eq!((kept.selector(), account.balance.get()), (sel!(deposit_all:note:), 0));
    assert_eq!(kept.invoke()?, Value::Int(3));
    assert_eq!(thread::spawn(move || kept.invoke()).join().unwrap()?, Value::Int(6));
    assert_eq!(account.notes.get(), ["later", "later"]);
    Ok(())
}

#[test]
fn it_retains_the_receiver_and_object_arguments() -> Outcome {
    let source = new::<Account>();
    source.deposit(8);
    let kept = record(|recorder| msg_send![recorder, copy_from: &*source => ()])?;
    let weak = source.to_weak();
    drop(source);
    assert_eq!(kept.target().unwrap().class().name(), "Handler");
    assert_eq!(kept.invoke_with_target(&new::<Account>())?, Value::Int(8));
    drop(kept);
    assert!(weak.upgrade().is_none());
    Ok(())
}

#[test]
fn it_refuses_what_cannot_outlive_the_send_or_leave_the_thread() {
    let (mut balance, detached) = (0u32, Account::default());
    for refused in [
        record(|recorder| msg_send![recorder, skip: 1u8, then: &mut balance => ()]),
        record(|recorder| msg_send![recorder, skip: 1u8, then: Rc::new(1) => ()]),
        record(|recorder| msg_send![recorder, skip: 1u8, then: &detached => ()]),
    ] {
        assert!(matches!(refused, Err(ArgumentError::NotKeepable { index: 1, .. })), "{refused:?}");
    }
}

#[test]
fn it_refuses_an_argument_that_is_used_up() -> Outcome {
    let mut invocation = Invocation::new(sel!(note:));
    invocation.push_argument(String::from("once"));
    invocation.invoke_with_target(&new::<Account>())?;
    assert_eq!(invocation.keep().unwrap_err(), ArgumentError::Consumed);
    Ok(())
}

#[test]
fn a_strong_target_lives_as_long_as_the_invocation_and_a_weak_one_does_not() -> Outcome {
    let account = new::<Account>();
    let deposit = KeptInvocation::new(sel!(deposit:)).with_argument(2u32);
    let weak = deposit.clone().with_target(account.to_weak());
    let strong = deposit.with_target(account);
    assert_eq!(weak.invoke()?, Value::Int(2));
    assert_eq!(thread::spawn(move || strong.invoke()).join().unwrap()?, Value::Int(4));
    assert!(weak.target().is_none());
    assert_eq!(failure(weak.invoke()), SendErrorKind::Nil);
    Ok(())
}

#[test]
fn keeping_leaves_a_weak_target_weak() -> Outcome {
    let account = new::<Account>();
    let mut invocation = Invocation::new(sel!(itself));
    invocation.set_target(account.to_weak());
    let kept = invocation.keep()?;
    assert_eq!(kept.invoke()?, Value::from(account));
    assert!(kept.target().is_none());
    Ok(())
}

#[test]
fn one_built_by_hand_is_a_full_send_and_can_be_edited() -> Outcome {
    let account = new::<Account>();
    let kept = KeptInvocation::new(sel!(deposit_all:note:))
        .with_target(relay(&account))
        .with_borrowed(&[1u32, 2][..])
        .with_borrowed("kept");
    let mut edited = kept.to_invocation();
    edited.replace(1, Argument::borrowed("edited"))?;
    edited.invoke()?;
    assert_eq!(kept.invoke()?, Value::Int(6));
    assert_eq!(account.notes.get(), ["edited", "kept"]);
    Ok(())
}

#[test]
fn each_send_gets_its_own_clone_of_an_owned_argument() -> Outcome {
    let drops = DropCounter::new();
    let kept = record(|recorder| msg_send![recorder, echo: drops.token() => ()])?;
    assert_eq!(drops.count(), 1, "the sender's");
    assert!(kept.invoke_with_target(&new::<Object>()).is_err());
    assert_eq!(drops.count(), 2, "the clone for the send");
    drop(kept);
    assert_eq!(drops.count(), 3, "the kept one");
    Ok(())
}
