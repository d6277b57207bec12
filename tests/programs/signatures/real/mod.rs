//! Running a case on classes that descend from `Root`, and holding each send to the model.

mod rig;
mod table;
mod values;

use std::cell::RefCell;

use objc_core::prelude::*;
use objc_core::{Argument, ArgumentError, Around, Proceeded};

use self::rig::{Forwarder, Rig};
use self::table::{ROWS, Row};
use self::values::{RESULT, Supply, look_at};
use super::Root;
use crate::signatures::case::{Case, Message, Scope, Signature, Step, Via, Wrapper};
use crate::signatures::journal::{self, Event, Failure, Outcome, Seen, Token};
use crate::signatures::model::Model;

pub fn signatures() -> Vec<Signature> {
    ROWS.iter().map(|row| row.signature).collect()
}

fn row(signature: Signature) -> &'static Row {
    ROWS.iter().find(|row| row.signature == signature).unwrap()
}

thread_local! {
    /// The run that the next `#[dealloc]` hook is to finish.
    static UNFINISHED: RefCell<Option<Run>> = const { RefCell::new(None) };
}

pub fn run(case: &Case) {
    let declared = row(case.declared);
    let stock = Id::default();
    let implementer = (declared.instantiate)(Rig::new(&stock), case.inherits);
    let behind_relays = (!case.relays.is_empty()).then(|| implementer.clone());
    let receiver = case.relays.iter().rfold(implementer, |next, &relay| {
        Id::upcast(Id::new(Forwarder::new(relay, next, declared.answer)))
    });
    stock.introduce(&receiver);

    let mut run = Run {
        case: case.clone(),
        model: Model::default(),
        behind_relays,
        guards: Vec::new(),
        compiled: (declared.class)().implementation(sel!(take:with:)).unwrap(),
        is_replaced: false,
    };
    for index in 0..case.dies_at {
        run.step(index, &receiver);
    }
    UNFINISHED.set(Some(run));
    drop(receiver);
    assert!(UNFINISHED.take().is_none(), "the receiver leaked in {case:?}");
    assert_eq!(Id::strong_count(&stock), 1, "an object leaked in {case:?}");
}

fn finish_inside_dealloc(receiver: &Rig) {
    let Some(mut run) = UNFINISHED.take() else { return };
    for index in run.case.dies_at..run.case.steps.len() {
        run.step(index, receiver);
    }
    run.restore();
}

struct Run {
    case: Case,
    model: Model,
    /// The object with the method, unless that is the receiver, which the run must not keep alive.
    behind_relays: Option<Id<Rig>>,
    guards: Vec<Interception>,
    compiled: Imp,
    is_replaced: bool,
}

impl Run {
    fn step(&mut self, index: usize, receiver: &Rig) {
        let step = self.case.steps[index];
        self.model.apply(step);
        match step {
            Step::Send(message, times) => {
                for time in 0..times {
                    self.check_send(message, receiver, &format!("send {time} of step {index}"));
                }
            }
            Step::Intercept(scope, wrapper, number) => {
                let implementer = self.behind_relays.as_deref().unwrap_or(receiver);
                self.guards.push(self.intercept(implementer, scope, wrapper, number));
            }
            Step::DropGuard(index) => {
                if let Some(index) = index.checked_rem(self.guards.len()) {
                    drop(self.guards.remove(index));
                }
            }
            Step::Replace => {
                self.set_body((row(self.case.declared).replacement)());
                self.is_replaced = true;
            }
            Step::Restore => self.restore(),
        }
    }

    fn set_body(&self, body: Imp) {
        (row(self.case.declared).class)().replace_method(sel!(take:with:), body).unwrap();
    }

    fn restore(&mut self) {
        if self.is_replaced {
            self.set_body(self.compiled.clone());
            self.is_replaced = false;
        }
    }

    fn intercept(
        &self,
        object: &Rig,
        scope: Scope,
        wrapper: Wrapper,
        number: usize,
    ) -> Interception {
        let declared = row(self.case.declared);
        let class = (declared.class)();
        let selector = sel!(take:with:);
        let imp = match wrapper {
            Wrapper::Closure => (declared.interception)(number),
            Wrapper::Around => Imp::around(self.compiled.signature(), recorder(number)),
        };
        let guard = match scope {
            Scope::Monitor => object.monitor(selector, recorder(number)),
            Scope::Object => object.intercept(selector, imp),
            Scope::Class => class.intercept(selector, imp),
            Scope::Thread => class.intercept_on_this_thread(selector, imp),
        };
        guard.unwrap()
    }

    fn check_send(&self, message: Message, receiver: &Rig, which: &str) {
        let case = &self.case;
        let mut counter = 0;
        let stock = &receiver.stock;
        let supply =
            Supply { stock, receiver, subject: message.argument, counter: Some(&mut counter) };
        RESULT.set(message.result);
        let outcome = send(receiver, case.declared, message, supply);
        let events = journal::take_events();

        let counted = [Event::Compiled(Seen::Counter), Event::Replacement(Seen::Counter)];
        let has_counted = counted.iter().any(|event| events.contains(event));
        assert_eq!((events, outcome), self.model.send(case, message), "{which} in {case:#?}");
        assert_eq!(counter, u32::from(has_counted), "the `&mut` after {which} in {case:#?}");
        assert_eq!(journal::live_tokens(), 0, "tokens leaked by {which} in {case:#?}");
        assert_eq!(stock.strong_counts(), [1; 3], "strong counts after {which} in {case:#?}");
    }
}

fn recorder(number: usize) -> impl for<'a> Fn(Around<'a>) -> Proceeded<'a> {
    move |message| {
        journal::record(Event::Intercepted(number));
        message.proceed()
    }
}

fn send(to: &Rig, declared: Signature, message: Message, supply: Supply<'_>) -> Outcome {
    let selector = sel!(take:with:);
    let sent = row(message.sent);
    let arguments = |supply| [Argument::new(Token::default()), (sent.argument)(supply)];
    let invocation = |supply| {
        let mut invocation = Invocation::new(selector);
        arguments(supply).into_iter().for_each(|argument| invocation.push(argument));
        invocation
    };
    let invoke = |mut invocation: Invocation<'_>| {
        invocation.invoke_with_target(to)?;
        Ok((row(declared).take_result)(&mut invocation))
    };
    let outcome = match message.via {
        Via::PerformWith => {
            to.perform_with(selector, &mut arguments(supply)).map(|it| look_at(&it))
        }
        Via::ImpWith => {
            let body = to.class().implementation(selector).unwrap();
            body.call_with(to, selector, &mut arguments(supply)).map(|it| look_at(&it))
        }
        Via::Invocation => invoke(invocation(supply)),
        Via::Kept => match invocation(supply).keep() {
            Ok(kept) => invoke(kept.to_invocation()),
            Err(ArgumentError::NotKeepable { index: 1, .. }) => return Err(Failure::NotKeepable),
            Err(other) => panic!("{other}"),
        },
        via => (sent.send)(to, via, supply),
    };
    outcome.map_err(|error| Failure::Send(error.kind()))
}
