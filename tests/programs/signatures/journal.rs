//! What happens during one send, and the tokens whose drops are counted.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use objc_core::SendErrorKind;

use super::case::Subject;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Intercepted(usize),
    /// The compiled body ran, with this argument.
    Compiled(Seen),
    /// The closure that replaced it ran, with this argument.
    Replacement(Seen),
    Answered,
}

/// An argument or a result, as whoever got it saw it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seen {
    Unit,
    Token,
    Parcel,
    Text,
    Counter,
    Object(Subject),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Send(SendErrorKind),
    NotKeepable,
}

pub type Outcome = Result<Seen, Failure>;

thread_local! {
    static EVENTS: RefCell<Vec<Event>> = RefCell::default();
    static LIVE_TOKENS: RefCell<HashSet<u64>> = RefCell::default();
    static NEXT_TOKEN: Cell<u64> = const { Cell::new(0) };
}

pub fn record(event: Event) {
    EVENTS.with_borrow_mut(|events| events.push(event));
}

pub fn take_events() -> Vec<Event> {
    EVENTS.take()
}

pub fn live_tokens() -> usize {
    LIVE_TOKENS.with_borrow(HashSet::len)
}

/// Panics if it is dropped twice.
pub struct Token(u64);

impl Default for Token {
    fn default() -> Self {
        let number = NEXT_TOKEN.replace(NEXT_TOKEN.get() + 1);
        LIVE_TOKENS.with_borrow_mut(|live| live.insert(number));
        Self(number)
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        let was_live = LIVE_TOKENS.with_borrow_mut(|live| live.remove(&self.0));
        assert!(was_live, "a token was dropped twice");
    }
}

#[derive(Clone, Default)]
pub struct Parcel {
    _tokens: [Token; 5],
}
