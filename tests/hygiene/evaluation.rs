//! A send evaluates its receiver, selector and arguments once each, left to right.

use objc_core::prelude::*;

use crate::support::Log;

#[objc_class]
#[derive(Default)]
struct Adder {
    base: Object,
}

#[objc_methods]
impl Adder {
    fn add(&self, left: u32, right: u32) -> u32 {
        left + right
    }
}

fn adder() -> Id<Adder> {
    Id::new(Adder::default())
}

fn any() -> Id<Object> {
    Id::upcast(adder())
}

fn noted<T>(log: &Log, event: &str, value: T) -> T {
    log.push(event);
    value
}

#[test]
fn every_form_of_send_evaluates_left_to_right() {
    let log = &Log::new();
    let (left, right) = (|| noted(log, "left", 1u32), || noted(log, "right", 2u32));
    let sums = [
        msg_send![noted(log, "receiver", adder()), add: left(), right: right()],
        msg_send![noted(log, "receiver", any()), add: left(), right: right()],
        msg_send![noted(log, "receiver", any()), add: left(), right: right(); fn(u32, u32) -> u32],
        try_msg_send![noted(log, "receiver", any()), add: left(), right: right()].unwrap(),
        msg_send![noted(log, "receiver", None::<Id<Adder>>), add: left(), right: right()],
    ];
    assert_eq!(sums, [3, 3, 3, 3, 0]);
    assert_eq!(log.take(), ["receiver", "left", "right"].repeat(5));
}

#[test]
fn a_computed_selector_comes_after_the_receiver_even_for_nil() {
    let log = &Log::new();
    let (selector, one) = (|| noted(log, "selector", sel!(add:right:)), || noted(log, "one", 1u32));
    let sums = [
        msg_send![noted(log, "receiver", any()), (selector()): one(), 2u32],
        msg_send![noted(log, "receiver", None::<Id<Object>>), (selector()): one(), 2; fn(u32, u32) -> u32],
    ];
    assert_eq!(sums, [3, 0]);
    assert_eq!(log.take(), ["receiver", "selector", "one"].repeat(2));
}

#[test]
fn original_evaluates_its_arguments_left_to_right() {
    static LOG: Log = Log::new();
    let adder = adder();
    let body = imp!(|_: &Adder, left: u32, right: u32| -> u32 {
        original!(noted(&LOG, "left", left), noted(&LOG, "right", right))
    });
    let _guard = adder.intercept(sel!(add:right:), body).unwrap();
    assert_eq!(adder.add(1, 2), 3);
    assert_eq!(LOG.take(), ["left", "right"]);
}

#[test]
fn sends_nest_in_receivers_and_arguments() {
    let any = any();
    let sum: u32 = msg_send![
        if msg_send![any, responds_to: sel!(add:right:)] { Some(&any) } else { None },
        add: msg_send![adder(), add: 1, right: 2],
        right: msg_send![any, add: 3u32, right: 4u32 => u32],
    ];
    assert_eq!(sum, 10);
}

#[test]
fn an_argument_may_leave_the_enclosing_function() {
    fn add(right: Option<u32>) -> Option<u32> {
        Some(msg_send![adder(), add: 1, right: right?])
    }
    assert_eq!((add(Some(2)), add(None)), (Some(3), None));
}
