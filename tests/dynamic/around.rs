//! `Imp::around`: one wrapper for methods of any signature.

use std::sync::Arc;

use objc_core::prelude::*;
use objc_core::{Interception, Signature};

use crate::fixtures::{Account, new};
use crate::support::{DropCounter, Log, panic_of};

fn wrap(object: &Object, selector: Sel, body: impl Fn(&'static Signature) -> Imp) -> Interception {
    object.intercept(selector, body(object.class().method_signature(selector).unwrap())).unwrap()
}

fn trace(object: &Object, selector: Sel, log: &Arc<Log>) -> Interception {
    wrap(object, selector, |signature| {
        let log = log.clone();
        Imp::around(signature, move |message| {
            let (class, selector) = (message.receiver().class(), message.selector());
            log.push(format!("{class} {selector} {:?}", message.arguments()));
            let done = message.proceed();
            log.push(format!("-> {:?}", done.result()));
            done
        })
    })
}

#[test]
fn it_sees_the_receiver_the_arguments_and_the_result() {
    let (account, log) = (new::<Account>(), Arc::default());
    let _guards = [sel!(deposit_many:times:), sel!(deposit:)].map(|it| trace(&account, it, &log));
    assert_eq!(account.deposit_many(2, 3), 6);
    let expected = ["Account deposit_many:times: [2, 3]", "Account deposit: [6]", "-> 6", "-> 6"];
    assert_eq!(log.take(), expected);
}

#[test]
fn borrowed_arguments_and_results_pass_through() {
    let (account, log, mut balance) = (new::<Account>(), Arc::default(), 0);
    let _guards = [sel!(read_into:), sel!(currency)].map(|it| trace(&account, it, &log));
    account.deposit(4);
    account.read_into(&mut balance);
    assert_eq!((balance, account.currency(), log.take().len()), (4, "euro", 4));
}

#[test]
fn an_owned_value_passes_through_and_is_dropped_once() {
    let (account, drops) = (new::<Account>(), DropCounter::new());
    let pass = |signature| Imp::around(signature, |message| message.proceed());
    let _guards = [sel!(echo:), sel!(explode:)].map(|it| wrap(&account, it, pass));
    let token = account.echo(drops.token());
    assert_eq!(drops.count(), 0);
    panic_of(|| account.explode(token));
    assert_eq!(drops.count(), 1);
}

#[test]
fn a_panic_before_or_after_proceeding_drops_the_value_once() {
    for proceeds in [false, true] {
        let (account, drops) = (new::<Account>(), DropCounter::new());
        let _guard = wrap(&account, sel!(echo:), |signature| {
            Imp::around(signature, move |message| {
                let _done = proceeds.then(|| message.proceed());
                panic!("in the wrapper")
            })
        });
        assert_eq!(panic_of(|| account.echo(drops.token())).message, "in the wrapper");
        assert_eq!(drops.count(), 1);
    }
}
