//! The classes that several topics share. No test changes them.

use std::fmt::Debug;
use std::sync::Arc;

use objc_core::prelude::*;
use objc_core::{Change, Observable, Observation};

use crate::support::{DropCounter, DropToken, Log};

#[objc_class]
#[derive(Default)]
pub struct Person {
    base: Object,
    #[property]
    pub name: Ivar<String>,
    #[property]
    pub age: Ivar<u8>,
    #[property]
    pub height: Ivar<Option<f32>>,
    #[property]
    pub friend: Ivar<Option<Id<Person>>>,
    #[property]
    pub boss: Ivar<Weak<Person>>,
    #[property]
    pub home: Ivar<(i32, i32)>,
    #[property(readonly)]
    pub born: Ivar<u16>,
    #[property(get = pub)]
    rank: Ivar<u8>,
    #[property]
    secret: Ivar<u8>,
    pub token: DropToken,
}

#[objc_methods]
impl Person {
    pub fn promote(&self) {
        self.set_rank(self.rank() + 1);
    }
}

pub fn person(name: &str) -> Id<Person> {
    Id::new(Person { name: name.into(), ..Person::default() })
}

pub fn counted(drops: &DropCounter) -> Id<Person> {
    Id::new(Person { token: drops.token(), ..Person::default() })
}

/// A proxy that forwards everything.
#[objc_class]
pub struct StandIn {
    base: Proxy,
    real: Id<Object>,
}

#[objc_methods]
impl StandIn {
    pub fn fee(&self) -> u32 {
        5
    }
}

impl Forward for StandIn {
    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        invocation.forward_to(&self.real);
    }
}

pub fn stand_in(real: &Object) -> Id<Object> {
    Id::upcast(Id::new(StandIn { base: Proxy::new(), real: real.to_id() }))
}

/// An observer that logs `old -> new`, or just the new value if there is no old one.
pub fn recorder<T: Debug>(log: &Arc<Log>) -> impl Fn(Change<'_, T>) + Send + Sync + use<T> {
    let log = Arc::clone(log);
    move |Change { old, new, .. }| {
        log.push(old.map_or(format!("{new:?}"), |old| format!("{old:?} -> {new:?}")));
    }
}

/// An observer that logs `label`.
pub fn marker<T>(log: &Arc<Log>, label: &'static str) -> impl Fn(Change<'_, T>) + use<T> {
    let log = Arc::clone(log);
    move |_| log.push(label)
}

/// Observes `key` with a [`recorder`].
#[track_caller]
pub fn watch(object: &Object, key: impl Observable<Value: Debug>) -> (Arc<Log>, Observation) {
    let log = Arc::default();
    let guard = object.observe(key, recorder(&log)).unwrap();
    (log, guard)
}
