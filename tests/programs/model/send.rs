//! Sending: interceptions, bodies, resolution and forwarding.

use super::{Imp, Model, Next, Object, Outcome, ROOT, Side, Site};
use crate::program::{Action, Body, SELECTORS, Selector, mix};

#[derive(Clone, Copy)]
struct Message {
    receiver: Object,
    /// What is looked up.
    selector: Selector,
    /// What bodies see, which differs where an exchange has moved an inherited method.
    sent: Selector,
    argument: u32,
}

/// What is left to run of one look-up. It is fixed when the look-up is made.
#[derive(Clone, Copy)]
struct Line<'a> {
    /// The next in line is last.
    interceptions: &'a [Body],
    end: End<'a>,
}

#[derive(Clone, Copy)]
enum End<'a> {
    Body(Option<&'a Imp>),
    LookUp(Side),
}

impl Model {
    pub(super) fn send(&mut self, to: Object, selector: Selector, argument: u32) -> Outcome<u32> {
        self.deliver(Message { receiver: to, selector, sent: selector, argument })
    }

    fn deliver(&mut self, message: Message) -> Outcome<u32> {
        self.reach(message.receiver)?;
        let side = self.side_of(message.receiver);
        self.initialize(side.class);
        let interceptions = &self.interceptions(Site::Object(message.receiver), message.selector);
        self.proceed(Line { interceptions, end: End::LookUp(side) }, message)
    }

    fn look_up(&mut self, side: Side, message: Message) -> Outcome<u32> {
        if !self.resolve(side, message.selector) {
            return self.forward(message);
        }
        let owner = self.responder(side, message.selector).unwrap();
        let of_patches = self.layers(Action::Intercept, (owner, message.selector));
        let plain = self.interceptions(Site::Class(owner), message.selector);
        let interceptions = &Vec::from_iter(of_patches.into_iter().map(|it| it.1).chain(plain));
        let body = self.patched_body(owner, message.selector);
        self.proceed(Line { interceptions, end: End::Body(body.as_ref()) }, message)
    }

    /// The nearest side with a body or an interception for `selector`.
    pub(super) fn responder(&self, side: Side, selector: Selector) -> Option<Side> {
        self.ancestry(side).find(|&side| {
            let site = (Site::Class(side), selector);
            self.has_body(side, selector)
                || !self.layers(Action::Intercept, (side, selector)).is_empty()
                || self
                    .interceptions
                    .iter()
                    .any(|it| !it.has_ended && (it.site, it.selector) == site)
        })
    }

    pub(super) fn interceptions(&self, site: Site, selector: Selector) -> Vec<Body> {
        (self.interceptions.iter())
            .filter(|it| !it.has_ended && it.site == site && it.selector == selector)
            .filter(|it| it.thread.is_none_or(|thread| thread == self.thread))
            .map(|it| it.body.clone())
            .collect()
    }

    fn proceed(&mut self, line: Line<'_>, message: Message) -> Outcome<u32> {
        if let Some((body, interceptions)) = line.interceptions.split_last() {
            return self.closure(body, Line { interceptions, ..line }, message);
        }
        match line.end {
            End::LookUp(side) => self.look_up(side, message),
            End::Body(None) => Err("no original"),
            End::Body(Some(&Imp::Compiled(home, id, next))) => {
                self.compiled(home, id, next, message)
            }
            End::Body(Some(Imp::Closure(body, original))) => {
                let end = End::Body(original.as_ref().map(|(_, imp)| &**imp));
                self.closure(body, Line { end, ..line }, message)
            }
            End::Body(Some(&Imp::Inherited(side, selector))) => {
                self.look_up(self.parent(side).unwrap(), Message { selector, ..message })
            }
        }
    }

    fn closure(&mut self, body: &Body, rest: Line<'_>, message: Message) -> Outcome<u32> {
        let Message { receiver, sent, argument, .. } = message;
        let (name, sent) = (self.name(receiver), SELECTORS[sent]);
        self.trace.push(format!("body {} {name} {sent} {argument}", body.id));
        self.nested(body.step.as_deref(), receiver);
        let value = match body.original {
            true => self.proceed(rest, Message { argument: argument + 1, ..message })?,
            false => argument,
        };
        Ok(mix(body.id, value))
    }

    fn compiled(&mut self, home: Side, id: u32, next: Next, message: Message) -> Outcome<u32> {
        let Message { receiver, argument, .. } = message;
        self.trace.push(format!("compiled {id} {} {argument}", self.name(receiver)));
        let value = match next {
            Next::This(selector) if self.spend() => self.send(receiver, selector, argument + 1)?,
            Next::Super(selector) if self.spend() => {
                let parent = self.parent(home).unwrap();
                let argument = argument + 1;
                self.look_up(parent, Message { receiver, selector, sent: selector, argument })?
            }
            _ => argument,
        };
        Ok(mix(id, value))
    }

    /// Whether `side` has a method for `selector`, once its resolver has had the chance to add one.
    pub(super) fn resolve(&mut self, side: Side, selector: Selector) -> bool {
        let responds = |model: &Self| model.responder(side, selector).is_some();
        if !responds(self) {
            self.initialize(side.class);
        }
        if !responds(self) {
            self.ask_resolver(side, selector);
        }
        // A class also answers with the instance methods of the root.
        if side.meta && !responds(self) {
            self.ask_resolver(ROOT, selector);
        }
        responds(self)
    }

    fn ask_resolver(&mut self, side: Side, selector: Selector) {
        let found = (self.lineage(side.class).map(|class| Side { class, ..side }))
            .find_map(|owner| Some((owner, self.resolvers.get(&owner)?.clone())));
        let Some((owner, resolver)) = found else { return };
        let (id, name) = (resolver.body.id, &self.classes[side.class].name);
        self.trace.push(format!("resolve {id} {name} {}", SELECTORS[selector]));
        if resolver.selectors.contains(&selector) {
            let side = if resolver.to_owner { owner } else { side };
            self.add(side, selector, resolver.body).unwrap();
        }
    }

    fn forward(&mut self, message: Message) -> Outcome<u32> {
        let Message { receiver, selector, argument, .. } = message;
        let (side, name) = (self.side_of(receiver), self.name(receiver));
        let target = self.ancestry(side).find_map(|side| self.targets.get(&side).copied());
        if let Some(target) = target {
            self.trace.push(format!("target {name} {}", SELECTORS[selector]));
            let target = self.object(target, receiver);
            if self.spend() && target != receiver {
                return self.deliver(Message { receiver: target, ..message });
            }
        }
        let handler = self.ancestry(side).find_map(|side| self.handlers.get(&side).copied());
        let relay = handler.ok_or("unrecognized")?;
        self.trace.push(format!("handler {name} {} {argument}", SELECTORS[selector]));
        match relay.filter(|_| self.spend()) {
            Some(relay) => self.send(self.object(relay, receiver), selector, argument),
            None => Ok(mix(0, argument)),
        }
    }
}
