//! Richards: tasks of four kinds pass packets to one another, and the most urgent one runs.

use std::mem;

use objc_core::prelude::*;

use super::super::{Cell, RefCell, Root};
use crate::common::richards::{DATA_LENGTH, HAS_PACKET, HELD, WAITING, check, next_seed, rounds};

with_cells! {
    #[objc_class]
    #[derive(Default)]
    struct Packet {
        base: Root,
        is_work: bool,
        #[property]
        link: RefCell<Option<Id<Packet>>>,
        /// The task that it goes to next, or that it came from.
        #[property]
        peer: RefCell<Option<Id<Task>>>,
        #[property]
        datum: Cell<i64>,
        data: [Cell<i64>; DATA_LENGTH],
    }
}

#[objc_methods]
impl Packet {
    /// Returns the queue's head.
    fn append_to(&self, queue: Option<Id<Packet>>) -> Id<Packet> {
        self.set_link(None);
        let Some(head) = queue else { return self.to_id() };
        let mut last = head.clone();
        while let Some(next) = last.link() {
            last = next;
        }
        last.set_link(Some(self.to_id()));
        head
    }
}

with_cells! {
    #[objc_class]
    struct Task {
        base: Root,
        /// The next less urgent task.
        link: Option<Id<Task>>,
        priority: i64,
        #[property]
        state: Cell<i64>,
        #[property]
        inbox: RefCell<Option<Id<Packet>>>,
    }
}

#[objc_methods]
impl Task {
    fn above(link: Option<&Id<Task>>) -> Self {
        Self {
            base: Root::new(),
            link: link.cloned(),
            priority: link.map_or(0, |link| link.priority + 1),
            state: Cell::new(if link.is_some() { WAITING } else { 0 }),
            inbox: RefCell::default(),
        }
    }

    /// Returns the task to run next.
    #[dynamic]
    fn step(&self, packet: Option<Id<Packet>>, scheduler: &Scheduler) -> Option<Id<Task>>;

    fn is_blocked(&self) -> bool {
        let state = self.state();
        state & HELD != 0 || state == WAITING
    }

    fn run(&self, scheduler: &Scheduler) -> Option<Id<Task>> {
        let packet = if self.state() == WAITING | HAS_PACKET { self.inbox() } else { None };
        if let Some(packet) = &packet {
            let rest = packet.link();
            self.set_state(if rest.is_some() { HAS_PACKET } else { 0 });
            self.set_inbox(rest);
        }
        self.step(packet, scheduler)
    }

    /// Returns whether the inbox was empty.
    fn deliver(&self, packet: &Packet) -> bool {
        let inbox = self.inbox();
        let was_empty = inbox.is_none();
        self.set_inbox(Some(packet.append_to(inbox)));
        self.set_state(self.state() | HAS_PACKET);
        was_empty
    }

    fn wait(&self) -> Option<Id<Task>> {
        self.set_state(self.state() | WAITING);
        Some(self.to_id())
    }

    fn hold(&self, scheduler: &Scheduler) -> Option<Id<Task>> {
        scheduler.set_held(scheduler.held() + 1);
        self.set_state(self.state() | HELD);
        self.link.clone()
    }

    fn resume(&self, task: &Task) -> Option<Id<Task>> {
        task.set_state(task.state() & !HELD);
        Some(if task.priority > self.priority { task.to_id() } else { self.to_id() })
    }

    fn send(&self, packet: &Packet, scheduler: &Scheduler) -> Option<Id<Task>> {
        scheduler.set_queued(scheduler.queued() + 1);
        let to = packet.peer()?;
        packet.set_peer(Some(self.to_id()));
        Some(if to.deliver(packet) && to.priority > self.priority { to } else { self.to_id() })
    }
}

#[objc_class]
struct Idle {
    base: Task,
    seed: Cell<i64>,
    rounds_left: Cell<i64>,
}

#[objc_methods]
impl Idle {
    #[overrides]
    fn step(&self, _packet: Option<Id<Packet>>, scheduler: &Scheduler) -> Option<Id<Task>> {
        self.rounds_left.set(self.rounds_left.get() - 1);
        if self.rounds_left.get() == 0 {
            return self.hold(scheduler);
        }
        let seed = self.seed.get();
        self.seed.set(next_seed(seed));
        self.resume(if seed & 1 == 0 { &scheduler.device_a } else { &scheduler.device_b })
    }
}

#[objc_class]
struct Worker {
    base: Task,
    used_b: Cell<bool>,
    letter: Cell<i64>,
}

#[objc_methods]
impl Worker {
    #[overrides]
    fn step(&self, packet: Option<Id<Packet>>, scheduler: &Scheduler) -> Option<Id<Task>> {
        let Some(packet) = packet else { return self.wait() };
        self.used_b.set(!self.used_b.get());
        let handler = if self.used_b.get() { &scheduler.handler_b } else { &scheduler.handler_a };
        packet.set_peer(Some(handler.clone()));
        packet.set_datum(0);
        for datum in &packet.data {
            self.letter.set(self.letter.get() % 26 + 1);
            datum.set(self.letter.get());
        }
        self.send(&packet, scheduler)
    }
}

with_cells! {
    #[objc_class]
    struct Handler {
        base: Task,
        #[property]
        work: RefCell<Option<Id<Packet>>>,
        #[property]
        carriers: RefCell<Option<Id<Packet>>>,
    }
}

#[objc_methods]
impl Handler {
    #[overrides]
    fn step(&self, packet: Option<Id<Packet>>, scheduler: &Scheduler) -> Option<Id<Task>> {
        match packet {
            Some(packet) if packet.is_work => self.set_work(Some(packet.append_to(self.work()))),
            Some(packet) => self.set_carriers(Some(packet.append_to(self.carriers()))),
            None => {}
        }
        let Some(work) = self.work() else { return self.wait() };
        let done = work.datum();
        let Some(datum) = work.data.get(done as usize) else {
            self.set_work(work.link());
            return self.send(&work, scheduler);
        };
        let Some(carrier) = self.carriers() else { return self.wait() };
        self.set_carriers(carrier.link());
        carrier.set_datum(datum.get());
        work.set_datum(done + 1);
        self.send(&carrier, scheduler)
    }
}

with_cells! {
    #[objc_class]
    struct Device {
        base: Task,
        #[property]
        pending: RefCell<Option<Id<Packet>>>,
    }
}

#[objc_methods]
impl Device {
    #[overrides]
    fn step(&self, packet: Option<Id<Packet>>, scheduler: &Scheduler) -> Option<Id<Task>> {
        if packet.is_some() {
            self.set_pending(packet);
            return self.hold(scheduler);
        }
        let Some(pending) = self.pending() else { return self.wait() };
        self.set_pending(None);
        self.send(&pending, scheduler)
    }
}

with_cells! {
    #[objc_class]
    struct Scheduler {
        base: Root,
        handler_a: Id<Task>,
        handler_b: Id<Task>,
        device_a: Id<Task>,
        device_b: Id<Task>,
        #[property]
        queued: Cell<i64>,
        #[property]
        held: Cell<i64>,
    }
}

#[objc_methods]
impl Scheduler {
    fn schedule(&self) {
        let mut current = Some(self.device_b.clone());
        while let Some(task) = current {
            current = if task.is_blocked() { task.link.clone() } else { task.run(self) };
        }
    }
}

pub fn run(size: usize) -> u64 {
    let handler = |link| -> Id<Task> {
        let (work, carriers) = Default::default();
        Id::upcast(Id::new(Handler { base: Task::above(Some(link)), work, carriers }))
    };
    let device = |link| -> Id<Task> {
        Id::upcast(Id::new(Device { base: Task::above(Some(link)), pending: RefCell::default() }))
    };
    let idle = Id::upcast(Id::new(Idle {
        base: Task::above(None),
        seed: Cell::new(1),
        rounds_left: Cell::new(rounds(size)),
    }));
    let worker = Id::upcast(Id::new(Worker {
        base: Task::above(Some(&idle)),
        used_b: Cell::new(false),
        letter: Cell::new(0),
    }));
    let handler_a = handler(&worker);
    let handler_b = handler(&handler_a);
    let device_a = device(&handler_b);
    let device_b = device(&device_a);

    let mut packets = Vec::new();
    let mut give = |owner: &Task, count, peer: Option<&Id<Task>>| {
        for _ in 0..count {
            let packet = Id::new(Packet { is_work: peer.is_none(), ..Packet::default() });
            packet.set_peer(peer.cloned());
            owner.deliver(&packet);
            packets.push(packet);
        }
    };
    give(&worker, 2, None);
    give(&handler_a, 3, Some(&device_a));
    give(&handler_b, 3, Some(&device_b));

    let (base, queued, held) = Default::default();
    let scheduler =
        Id::new(Scheduler { base, handler_a, handler_b, device_a, device_b, queued, held });
    scheduler.schedule();
    // A packet and its peer may keep each other alive.
    for packet in packets {
        packet.set_peer(None);
        packet.set_link(None);
    }
    check(size, scheduler.queued(), scheduler.held())
}

pub fn populate(thousands: usize) -> usize {
    let count = thousands * 1000;
    (0..count).for_each(|_| mem::forget(std::hint::black_box(Id::new(Packet::default()))));
    count
}
