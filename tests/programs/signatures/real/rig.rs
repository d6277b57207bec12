//! The classes that receive messages, whatever their signature.

use objc_core::prelude::*;

use super::values::{Carried, Dog, RESULT, Stock, Supply};
use crate::signatures::case::Relay;
use crate::signatures::journal::{Event, Seen, record};

/// The superclass of every receiver.
#[objc_class]
pub struct Rig {
    base: Dog,
    pub stock: Id<Stock>,
}

#[objc_methods]
impl Rig {
    #[dealloc]
    fn dying(&self) {
        super::finish_inside_dealloc(self);
    }
}

impl Rig {
    pub fn new(stock: &Id<Stock>) -> Self {
        Self { base: Dog::default(), stock: stock.clone() }
    }

    /// What each body does.
    pub fn serve<'a, 'r, R: Carried<'r>>(
        &'r self,
        event: fn(Seen) -> Event,
        argument: impl Carried<'a>,
    ) -> R {
        record(event(argument.look()));
        self.result()
    }

    pub fn result<'r, R: Carried<'r>>(&'r self) -> R {
        R::make(Supply { stock: &self.stock, receiver: self, subject: RESULT.get(), counter: None })
    }
}

#[objc_class]
pub struct Forwarder {
    base: Rig,
    relay: Relay,
    next: Id<Rig>,
    answer: fn(&Rig, &mut Invocation<'_>),
}

impl Forwarder {
    pub fn new(relay: Relay, next: Id<Rig>, answer: fn(&Rig, &mut Invocation<'_>)) -> Self {
        Self { base: Rig::new(&next.stock), relay, next, answer }
    }
}

impl Forward for Forwarder {
    fn forwarding_target(&self, _: Sel) -> Option<Id<Object>> {
        (self.relay == Relay::Target).then(|| Id::from(&self.next))
    }

    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        if self.relay == Relay::Answer {
            record(Event::Answered);
            (self.answer)(self, invocation);
        } else {
            invocation.forward_to(&self.next);
        }
    }
}
