//! Richards: tasks of four kinds pass packets to one another, and the most urgent one runs.

use std::mem;

use super::super::{Bounds, Cell, Rc, RefCell};
use crate::cells::LikeIvar;
use crate::common::richards::{DATA_LENGTH, HAS_PACKET, HELD, WAITING, check, next_seed, rounds};

type Queue = Option<Rc<Packet>>;

#[derive(Default)]
struct Packet {
    is_work: bool,
    link: RefCell<Queue>,
    /// The task that it goes to next, or that it came from.
    peer: RefCell<Option<Rc<Task>>>,
    datum: Cell<i64>,
    data: [Cell<i64>; DATA_LENGTH],
}

/// Returns whether the queue was empty.
fn append(packet: Rc<Packet>, queue: &RefCell<Queue>) -> bool {
    packet.link.set(None);
    let Some(mut last) = queue.get() else {
        queue.set(Some(packet));
        return true;
    };
    while let Some(next) = last.link.get() {
        last = next;
    }
    last.link.set(Some(packet));
    false
}

struct Task<K: ?Sized = dyn Kind> {
    /// The next less urgent task.
    link: Option<Rc<Task>>,
    priority: i64,
    state: Cell<i64>,
    inbox: RefCell<Queue>,
    kind: K,
}

trait Kind: Bounds {
    /// Returns the task to run next.
    fn step(&self, task: &Rc<Task>, packet: Queue, scheduler: &Scheduler) -> Option<Rc<Task>>;
}

impl Task {
    fn above(link: Option<&Rc<Task>>, kind: impl Kind + 'static) -> Rc<Self> {
        Rc::new(Task {
            link: link.cloned(),
            priority: link.map_or(0, |link| link.priority + 1),
            state: Cell::new(if link.is_some() { WAITING } else { 0 }),
            inbox: RefCell::new(None),
            kind,
        })
    }

    fn is_blocked(&self) -> bool {
        let state = self.state.get();
        state & HELD != 0 || state == WAITING
    }

    fn run(self: &Rc<Self>, scheduler: &Scheduler) -> Option<Rc<Task>> {
        let packet = if self.state.get() == WAITING | HAS_PACKET { self.inbox.get() } else { None };
        if let Some(packet) = &packet {
            let rest = packet.link.get();
            self.state.set(if rest.is_some() { HAS_PACKET } else { 0 });
            self.inbox.set(rest);
        }
        self.kind.step(self, packet, scheduler)
    }

    /// Returns whether the inbox was empty.
    fn deliver(&self, packet: Rc<Packet>) -> bool {
        self.state.set(self.state.get() | HAS_PACKET);
        append(packet, &self.inbox)
    }

    fn wait(self: &Rc<Self>) -> Option<Rc<Task>> {
        self.state.set(self.state.get() | WAITING);
        Some(self.clone())
    }

    fn hold(&self, scheduler: &Scheduler) -> Option<Rc<Task>> {
        scheduler.held.set(scheduler.held.get() + 1);
        self.state.set(self.state.get() | HELD);
        self.link.clone()
    }

    fn resume(self: &Rc<Self>, task: &Rc<Task>) -> Option<Rc<Task>> {
        task.state.set(task.state.get() & !HELD);
        Some(if task.priority > self.priority { task.clone() } else { self.clone() })
    }

    fn send(self: &Rc<Self>, packet: Rc<Packet>, scheduler: &Scheduler) -> Option<Rc<Task>> {
        scheduler.queued.set(scheduler.queued.get() + 1);
        let to = packet.peer.replace(Some(self.clone()))?;
        Some(if to.deliver(packet) && to.priority > self.priority { to } else { self.clone() })
    }
}

struct Idle {
    seed: Cell<i64>,
    rounds_left: Cell<i64>,
}

impl Kind for Idle {
    fn step(&self, task: &Rc<Task>, _: Queue, scheduler: &Scheduler) -> Option<Rc<Task>> {
        self.rounds_left.set(self.rounds_left.get() - 1);
        if self.rounds_left.get() == 0 {
            return task.hold(scheduler);
        }
        let seed = self.seed.get();
        self.seed.set(next_seed(seed));
        task.resume(if seed & 1 == 0 { &scheduler.device_a } else { &scheduler.device_b })
    }
}

#[derive(Default)]
struct Worker {
    used_b: Cell<bool>,
    letter: Cell<i64>,
}

impl Kind for Worker {
    fn step(&self, task: &Rc<Task>, packet: Queue, scheduler: &Scheduler) -> Option<Rc<Task>> {
        let Some(packet) = packet else { return task.wait() };
        self.used_b.set(!self.used_b.get());
        let handler = if self.used_b.get() { &scheduler.handler_b } else { &scheduler.handler_a };
        packet.peer.set(Some(handler.clone()));
        packet.datum.set(0);
        for datum in &packet.data {
            self.letter.set(self.letter.get() % 26 + 1);
            datum.set(self.letter.get());
        }
        task.send(packet, scheduler)
    }
}

#[derive(Default)]
struct Handler {
    work: RefCell<Queue>,
    carriers: RefCell<Queue>,
}

impl Kind for Handler {
    fn step(&self, task: &Rc<Task>, packet: Queue, scheduler: &Scheduler) -> Option<Rc<Task>> {
        if let Some(packet) = packet {
            let queue = if packet.is_work { &self.work } else { &self.carriers };
            append(packet, queue);
        }
        let Some(work) = self.work.get() else { return task.wait() };
        let done = work.datum.get();
        let Some(datum) = work.data.get(done as usize) else {
            self.work.set(work.link.get());
            return task.send(work, scheduler);
        };
        let Some(carrier) = self.carriers.get() else { return task.wait() };
        self.carriers.set(carrier.link.get());
        carrier.datum.set(datum.get());
        work.datum.set(done + 1);
        task.send(carrier, scheduler)
    }
}

#[derive(Default)]
struct Device {
    pending: RefCell<Queue>,
}

impl Kind for Device {
    fn step(&self, task: &Rc<Task>, packet: Queue, scheduler: &Scheduler) -> Option<Rc<Task>> {
        if packet.is_some() {
            self.pending.set(packet);
            return task.hold(scheduler);
        }
        let Some(pending) = self.pending.replace(None) else { return task.wait() };
        task.send(pending, scheduler)
    }
}

struct Scheduler {
    handler_a: Rc<Task>,
    handler_b: Rc<Task>,
    device_a: Rc<Task>,
    device_b: Rc<Task>,
    queued: Cell<i64>,
    held: Cell<i64>,
}

impl Scheduler {
    fn schedule(&self) {
        let mut current = Some(self.device_b.clone());
        while let Some(task) = current {
            current = if task.is_blocked() { task.link.clone() } else { task.run(self) };
        }
    }
}

pub fn run(size: usize) -> u64 {
    let idle = Task::above(None, Idle { seed: Cell::new(1), rounds_left: Cell::new(rounds(size)) });
    let worker = Task::above(Some(&idle), Worker::default());
    let handler_a = Task::above(Some(&worker), Handler::default());
    let handler_b = Task::above(Some(&handler_a), Handler::default());
    let device_a = Task::above(Some(&handler_b), Device::default());
    let device_b = Task::above(Some(&device_a), Device::default());

    let mut packets = Vec::new();
    let mut give = |owner: &Task, count, peer: Option<&Rc<Task>>| {
        for _ in 0..count {
            let packet = Rc::new(Packet { is_work: peer.is_none(), ..Packet::default() });
            packet.peer.set(peer.cloned());
            owner.deliver(packet.clone());
            packets.push(packet);
        }
    };
    give(&worker, 2, None);
    give(&handler_a, 3, Some(&device_a));
    give(&handler_b, 3, Some(&device_b));

    let (queued, held) = Default::default();
    let scheduler = Scheduler { handler_a, handler_b, device_a, device_b, queued, held };
    scheduler.schedule();
    // A packet and its peer may keep each other alive.
    for packet in packets {
        packet.peer.set(None);
        packet.link.set(None);
    }
    check(size, scheduler.queued.get(), scheduler.held.get())
}

pub fn populate(thousands: usize) -> usize {
    let count = thousands * 1000;
    (0..count).for_each(|_| mem::forget(std::hint::black_box(Rc::new(Packet::default()))));
    count
}
