//! Random cases. Each message is one that Rust's types let a program write.

use fastrand::Rng;

use super::case::{Case, Message, Relay, Scope, Signature, Step, Subject, Type, Via, Wrapper};
use super::model::{may_pass, may_return};
use crate::generate::MOST_REPEATS;

pub fn case(random: &mut Rng, signatures: &[Signature]) -> Case {
    let declared = pick(random, signatures);
    let relay_count = pick(random, &[0, 0, 0, 1, 1, 2, 3]);
    let mut relays: Vec<_> =
        (0..relay_count).map(|_| pick(random, &[Relay::Target, Relay::Handler])).collect();
    if !declared.result.borrows() && random.u8(..10) == 0 {
        relays.push(Relay::Answer);
    }
    let length = random.usize(1..16);
    let dies_at = if random.bool() { length } else { random.usize(..length) };
    let mut case = Case { declared, relays, inherits: random.bool(), steps: Vec::new(), dies_at };

    // A few messages come up again and again, so that each meets what a change has left stale.
    let messages = [(); 3].map(|()| message(random, &case, signatures));
    case.steps = (0..length).map(|number| step(random, &messages, number)).collect();
    case
}

fn step(random: &mut Rng, messages: &[Message], number: usize) -> Step {
    match random.u8(..12) {
        0..6 => Step::Send(pick(random, messages), pick(random, &[1, 2, 3, MOST_REPEATS])),
        6..9 => {
            let scope = pick(random, &[Scope::Monitor, Scope::Object, Scope::Class, Scope::Thread]);
            Step::Intercept(scope, pick(random, &[Wrapper::Closure, Wrapper::Around]), number)
        }
        9..11 => Step::DropGuard(random.usize(..8)),
        _ => pick(random, &[Step::Replace, Step::Restore]),
    }
}

fn message(random: &mut Rng, case: &Case, signatures: &[Signature]) -> Message {
    use Via::*;

    let declared = case.declared;
    let fits = |sent: &Signature| {
        may_pass(sent.argument, declared.argument) && may_return(declared.result, sent.result)
    };
    let fitting: Vec<_> = signatures.iter().copied().filter(fits).collect();
    let sent = match random.u8(..8) {
        0 => pick(random, signatures),
        1 | 2 => declared,
        _ => pick(random, &fitting),
    };

    let is_direct = case.relays.is_empty();
    let is_owned = !sent.argument.borrows() && !sent.result.borrows();
    let possible = [
        (Typed, is_direct && sent == declared),
        (Super, is_direct && sent == declared && case.inherits),
        (Untyped, !sent.result.borrows()),
        (Written, true),
        (Computed, true),
        (ToNil, random.u8(..4) == 0),
        (Perform, is_owned),
        (PerformWith, true),
        (Invocation, true),
        (Kept, true),
        (Imp, is_direct && is_owned),
        (ImpWith, is_direct),
    ];
    let vias: Vec<_> = possible.into_iter().filter_map(|(via, can)| can.then_some(via)).collect();

    let stocked = [Subject::Nil, Subject::Animal, Subject::Dog, Subject::Stone, Subject::PlainDog];
    let arguments = [&stocked[..], &[Subject::Receiver]].concat();
    Message {
        sent,
        via: pick(random, &vias),
        argument: subject(random, sent.argument, &arguments),
        result: subject(random, declared.result, &stocked),
    }
}

/// One of `subjects` that a value of the type can point to.
fn subject(random: &mut Rng, of: Type, subjects: &[Subject]) -> Subject {
    let Type::Handle(handle) = of else { return Subject::Nil };
    let held: Vec<_> = subjects.iter().copied().filter(|&it| handle.can_hold(it)).collect();
    pick(random, &held)
}

fn pick<T: Copy>(random: &mut Rng, items: &[T]) -> T {
    items[random.usize(..items.len())]
}
