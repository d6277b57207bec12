//! What a thread can do in one step.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fastrand::Rng;
use objc_core::prelude::*;

use crate::world::{Cell, Relay, Token, World};

pub const ACTIONS: &[fn(&mut Worker<'_>)] = &[
    send,
    send,
    send,
    forward,
    replace,
    remove,
    exchange,
    intercept_a_class,
    intercept_an_object,
    set_class,
    release,
    upgrade,
    observe,
    set_a_property,
    associate,
];

pub struct Worker<'w> {
    world: &'w World,
    random: Rng,
    /// Interceptions and observations, each held until another takes its place.
    guards: [Option<Box<dyn Send>>; 3],
}

impl<'w> Worker<'w> {
    pub fn new(world: &'w World, random: Rng) -> Self {
        Self { world, random, guards: Default::default() }
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.random.usize(..choices.len())]
    }

    fn class(&mut self) -> Class {
        *self.pick(&self.world.classes)
    }

    fn selector(&mut self) -> Sel {
        *self.pick(&[sel!(echo:), sel!(repeat:)])
    }

    fn cell(&mut self) -> Id<Cell> {
        let place = self.pick(&self.world.cells);
        place.get().unwrap_or_else(|| {
            let cell = self.world.new_cell(self.class());
            place.set(Some(cell.clone()));
            cell
        })
    }

    fn hold(&mut self, guard: impl Send + 'static) {
        self.guards[self.random.usize(..self.guards.len())] = Some(Box::new(guard));
    }

    /// A body that reads its captures after the rest of the chain has run.
    fn wrapper(&self) -> Imp {
        let token = self.world.token.clone();
        imp!(|_: &Cell, text: String| -> String {
            let answer = original!(text);
            assert!(Arc::strong_count(&token) > 1);
            answer
        })
    }

    fn assert_echoes(&mut self, receiver: &Object) {
        let text = self.random.u32(..).to_string();
        let selector = *self.pick(&[sel!(echo:), sel!(repeat:), sel!(lazy:)]);
        let answer = match self.random.u8(..3) {
            0 => msg_send![receiver, echo: text.clone() => String],
            1 => receiver.perform(selector, (text.clone(),)).unwrap(),
            _ => return msg_send![receiver, (selector): text => ()],
        };
        assert_eq!(answer, text);
    }
}

fn send(worker: &mut Worker<'_>) {
    let cell = worker.cell();
    assert_eq!(cell.repeat(cell.echo("typed".into())), "typed");
    worker.assert_echoes(&cell);
}

fn forward(worker: &mut Worker<'_>) {
    let relay = Id::new(Relay { base: Proxy::new(), cell: worker.cell() });
    worker.assert_echoes(&relay);
}

fn replace(worker: &mut Worker<'_>) {
    let (class, selector, token) = (worker.class(), worker.selector(), worker.world.token.clone());
    let body = match worker.random.u8(..3) {
        0 => imp!(|_: &Cell, text: String| -> String { text }),
        1 => imp!(|_: &Cell, text: String| -> String {
            text.repeat(Arc::strong_count(&token).min(1))
        }),
        _ => worker.wrapper(),
    };
    class.replace_method(selector, body).unwrap();
}

fn remove(worker: &mut Worker<'_>) {
    let selector = *worker.pick(&[sel!(echo:), sel!(repeat:), sel!(lazy:)]);
    // Another thread may have been first.
    let _ = worker.class().remove_method(selector);
}

fn exchange(worker: &mut Worker<'_>) {
    worker.class().exchange_methods(sel!(echo:), sel!(repeat:)).unwrap();
}

fn intercept_a_class(worker: &mut Worker<'_>) {
    let guard = worker.class().intercept(worker.selector(), worker.wrapper()).unwrap();
    worker.hold(guard);
}

/// Also shows that no stale method runs: the new interception is seen at once.
fn intercept_an_object(worker: &mut Worker<'_>) {
    let (cell, ran) = (worker.cell(), Arc::new(AtomicBool::new(false)));
    let captures = (Arc::clone(&ran), worker.world.token.clone());
    let body = imp!(|_: &Cell, text: String| -> String {
        let (ran, _) = &captures;
        ran.store(true, Relaxed);
        original!(text)
    });
    worker.hold(cell.intercept(sel!(echo:), body).unwrap());
    assert!(cell.echo(String::new()).is_empty() && ran.load(Relaxed));
}

fn set_class(worker: &mut Worker<'_>) {
    let old = worker.cell().set_class(worker.class()).unwrap();
    assert!(worker.world.classes.contains(&old));
}

fn release(worker: &mut Worker<'_>) {
    if let Some(cell) = worker.pick(&worker.world.cells).take() {
        worker.pick(&worker.world.weak).set(Id::downgrade(&cell));
    }
}

fn upgrade(worker: &mut Worker<'_>) {
    if let Some(cell) = worker.pick(&worker.world.weak).get().upgrade() {
        worker.assert_echoes(&cell);
        assert!(!cell.deallocating.load(Relaxed));
    }
}

fn observe(worker: &mut Worker<'_>) {
    let (cell, token) = (worker.cell(), worker.world.token.clone());
    let guard = cell.observe(key!(Cell.level), move |change| {
        assert!(change.new % 2 == 0 && Arc::strong_count(&token) > 1);
    });
    worker.hold(guard.unwrap());
    worker.hold(cell.observe("partner.level", |_| {}).unwrap());
}

fn set_a_property(worker: &mut Worker<'_>) {
    let cell = worker.cell();
    cell.set_level(worker.random.u64(..) & !1);
    match cell.partner() {
        Some(partner) if worker.random.bool() => msg_send![partner, set_level: 2u64 => ()],
        // A new one, so that there is no cycle.
        _ => cell.set_partner(Some(Id::upcast(worker.world.new_cell(worker.class())))),
    }
}

fn associate(worker: &mut Worker<'_>) {
    static KEYS: [AssociatedKey<Token>; 2] = [const { AssociatedKey::new() }; 2];
    let (cell, key, token) = (worker.cell(), worker.pick(&KEYS), &worker.world.token);
    match worker.random.u8(..4) {
        0 => cell.remove_all_associated(),
        1 => assert!(cell.associated(key).is_none_or(|found| Arc::ptr_eq(&found, token))),
        _ => cell.set_associated(key, token.clone()),
    }
}
