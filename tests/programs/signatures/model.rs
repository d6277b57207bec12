//! What a send must do, by the manual's rules. Nothing here depends on an earlier send.

use objc_core::SendErrorKind::{self, BorrowedResult, Detached, Mismatch, WrongClass, WrongResult};

use super::case::{Case, Handle, Message, Pointee, Relay, Scope, Step, Subject, Type, Via};
use super::journal::{Event, Failure, Outcome, Seen};

/// The changes that are in force.
#[derive(Default)]
pub struct Model {
    /// Oldest first.
    interceptions: Vec<(Scope, usize)>,
    is_replaced: bool,
}

impl Model {
    pub fn apply(&mut self, step: Step) {
        match step {
            Step::Send(..) => {}
            Step::Intercept(scope, _, number) => self.interceptions.push((scope, number)),
            Step::DropGuard(index) => {
                if let Some(index) = index.checked_rem(self.interceptions.len()) {
                    self.interceptions.remove(index);
                }
            }
            Step::Replace => self.is_replaced = true,
            Step::Restore => self.is_replaced = false,
        }
    }

    pub fn send(&self, case: &Case, mut message: Message) -> (Vec<Event>, Outcome) {
        let mut events = Vec::new();
        if message.via == Via::Kept {
            let Some(kept) = kept_as(message.sent.argument, message.argument) else {
                return (events, Err(Failure::NotKeepable));
            };
            message.sent.argument = kept;
        }
        let outcome = self.deliver(case, message, &mut events);
        (events, outcome.map_err(Failure::Send))
    }

    fn deliver(
        &self,
        case: &Case,
        message: Message,
        events: &mut Vec<Event>,
    ) -> Result<Seen, SendErrorKind> {
        let Message { sent, via, argument, result } = message;
        let declared = case.declared;
        let is_forwarded = !case.relays.is_empty();
        let is_invocation = matches!(via, Via::Invocation | Via::Kept);
        let takes_any_result = is_invocation || matches!(via, Via::PerformWith | Via::ImpWith);
        let wanted = if takes_any_result { declared.result } else { sent.result };

        if via == Via::ToNil {
            return Err(SendErrorKind::Nil);
        }
        if is_forwarded && !takes_any_result && wanted.borrows() {
            return Err(BorrowedResult);
        }
        if case.relays.contains(&Relay::Answer) {
            events.push(Event::Answered);
            if !may_return(declared.result, wanted) {
                return Err(WrongResult);
            }
            return pass(result, declared.result, wanted);
        }
        if !may_pass(sent.argument, declared.argument) || !may_return(declared.result, wanted) {
            return Err(Mismatch);
        }
        if wanted.borrows() && (is_forwarded || is_invocation) {
            return Err(BorrowedResult);
        }

        let seen = pass(argument, sent.argument, declared.argument)?;
        events.extend(self.interceptions_met(via).map(Event::Intercepted));
        events.push(if self.is_replaced {
            Event::Replacement(seen)
        } else {
            Event::Compiled(seen)
        });
        pass(result, declared.result, wanted)
    }

    fn interceptions_met(&self, via: Via) -> impl Iterator<Item = usize> {
        let lists: &[&[Scope]] = match via {
            Via::Imp | Via::ImpWith => &[],
            Via::Super => &[&[Scope::Class, Scope::Thread]],
            _ => &[&[Scope::Monitor], &[Scope::Object], &[Scope::Class, Scope::Thread]],
        };
        lists.iter().flat_map(|scopes| {
            let newest_first = self.interceptions.iter().rev();
            newest_first.filter(|(scope, _)| scopes.contains(scope)).map(|&(_, number)| number)
        })
    }
}

/// The type that a kept invocation sends the argument as, if it can be kept.
fn kept_as(sent: Type, subject: Subject) -> Option<Type> {
    let any_object = Handle { to: Pointee::Object, owned: true, optional: true };
    match sent {
        Type::Counter => None,
        Type::Handle(_) => (subject != Subject::PlainDog).then_some(Type::Handle(any_object)),
        _ => Some(sent),
    }
}

pub fn may_pass(sent: Type, declared: Type) -> bool {
    sent == declared || matches!((sent, declared), (Type::Handle(_), Type::Handle(_)))
}

pub fn may_return(declared: Type, wanted: Type) -> bool {
    match (declared, wanted) {
        (_, Type::Unit) => true,
        // Nothing would keep an owned result alive for a reference to it.
        (Type::Handle(declared), Type::Handle(wanted)) => wanted.owned || !declared.owned,
        _ => declared == wanted,
    }
}

/// What the other side sees when a value of the type `from` is given to it as a `to`.
fn pass(subject: Subject, from: Type, to: Type) -> Result<Seen, SendErrorKind> {
    match (from, to) {
        (_, Type::Unit) => Ok(Seen::Unit),
        (_, Type::Token) => Ok(Seen::Token),
        (_, Type::Parcel) => Ok(Seen::Parcel),
        (_, Type::Text) => Ok(Seen::Text),
        (_, Type::Counter) => Ok(Seen::Counter),
        // A plain value has no class to check, so it passes only where its type is proof enough.
        (Type::Handle(from), Type::Handle(to))
            if subject == Subject::PlainDog && !is_upcast(from, to) =>
        {
            Err(Detached)
        }
        (_, Type::Handle(to)) if to.can_hold(subject) => Ok(Seen::Object(subject)),
        (_, Type::Handle(_)) => Err(WrongClass),
    }
}

fn is_upcast(from: Handle, to: Handle) -> bool {
    let is_kind = from.to == to.to
        || matches!((from.to, to.to), (_, Pointee::Object) | (Pointee::Dog, Pointee::Animal));
    is_kind && from.owned == to.owned && (to.optional || !from.optional)
}
