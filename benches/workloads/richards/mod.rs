//! Martin Richards's benchmark: an operating system's scheduler that passes packets between six
//! tasks of four kinds.
//!
//! It is here on our classes and on a plain trait, and in `benches/peers/richards.m`. All three
//! link tasks and packets by index, so that they time dispatch and not reference counts. On our
//! classes and in Objective-C every method is a message; in plain Rust only `step` is virtual.

use super::Suite;

/// The index of no task and of no packet.
const NONE: usize = usize::MAX;

// Tasks, by rising priority.
const IDLE: usize = 0;
const WORKER: usize = 1;
const HANDLER_A: usize = 2;
const HANDLER_B: usize = 3;
const DEVICE_A: usize = 4;
const DEVICE_B: usize = 5;

// The bits of a task's state.
const HAS_PACKET: usize = 1;
const WAITING: usize = 2;
const HELD: usize = 4;

/// The first two packets carry work; the rest go to devices.
const WORK_PACKETS: usize = 2;

/// The task that each packet starts with, and the one that it is addressed to.
const PACKETS: [(usize, usize); 8] = [
    (WORKER, WORKER),
    (WORKER, WORKER),
    (HANDLER_A, DEVICE_A),
    (HANDLER_A, DEVICE_A),
    (HANDLER_A, DEVICE_A),
    (HANDLER_B, DEVICE_B),
    (HANDLER_B, DEVICE_B),
    (HANDLER_B, DEVICE_B),
];

/// How often the idle task runs, and how many packets are then queued and tasks held.
const ROUNDS: usize = 10_000;
const EXPECTED: (usize, usize) = (23_246, 9_297);

/// The program, given what the two versions spell differently. `$kinds` defines the tasks, and
/// `$methods` marks the blocks whose methods are messages.
macro_rules! program {
    ($(methods: $methods:meta,)? kinds: $kinds:ident) => {
        use super::*;

        $(#[$methods])?
        impl Packet {
            /// Appends this packet, whose index is `own`, to `queue`, and returns the queue.
            fn join(&self, own: usize, queue: usize, system: &System) -> usize {
                self.link.set(NONE);
                if queue == NONE {
                    return own;
                }
                let mut last = &system.packets[queue];
                while last.link.get() != NONE {
                    last = &system.packets[last.link.get()];
                }
                last.link.set(own);
                queue
            }
        }

        $(#[$methods])?
        impl Task {
            fn is_blocked(&self) -> bool {
                self.state.get() & HELD != 0 || self.state.get() == WAITING
            }

            fn mark(&self, bit: usize) {
                self.state.set(self.state.get() | bit);
            }

            fn unmark(&self, bit: usize) {
                self.state.set(self.state.get() & !bit);
            }

            /// The packet that wakes this task, if one does.
            fn wake(&self, system: &System) -> usize {
                if self.state.get() != WAITING | HAS_PACKET {
                    return NONE;
                }
                let packet = self.inbox.get();
                self.inbox.set(system.packets[packet].link.get());
                self.state.set(if self.inbox.get() == NONE { 0 } else { HAS_PACKET });
                packet
            }

            /// Returns whether the inbox was empty.
            fn deliver(&self, packet: usize, system: &System) -> bool {
                let was_empty = self.inbox.get() == NONE;
                self.inbox.set(system.packets[packet].join(packet, self.inbox.get(), system));
                self.mark(HAS_PACKET);
                was_empty
            }
        }

        // Each of these returns the task to look at next.
        $(#[$methods])?
        impl System {
            fn wait(&self) -> usize {
                self.task(self.current.get()).mark(WAITING);
                self.current.get()
            }

            fn hold(&self) -> usize {
                self.held.set(self.held.get() + 1);
                self.task(self.current.get()).mark(HELD);
                self.current.get().wrapping_sub(1)
            }

            fn release(&self, task: usize) -> usize {
                self.task(task).unmark(HELD);
                task.max(self.current.get())
            }

            fn queue(&self, packet: usize) -> usize {
                self.queued.set(self.queued.get() + 1);
                let (to, current) = (self.packets[packet].peer.get(), self.current.get());
                self.packets[packet].peer.set(current);
                if self.task(to).deliver(packet, self) { to.max(current) } else { current }
            }
        }

        $kinds! {
            Idle { seed, left } (self, _packet, system) {
                self.left.set(self.left.get() - 1);
                if self.left.get() == 0 {
                    return system.hold();
                }
                let odd = self.seed.get() & 1 == 1;
                self.seed.set(self.seed.get() >> 1 ^ if odd { 0xD008 } else { 0 });
                system.release(if odd { DEVICE_B } else { DEVICE_A })
            }

            Worker { handler, letter } (self, packet, system) {
                if packet == NONE {
                    return system.wait();
                }
                self.handler.set(HANDLER_A + HANDLER_B - self.handler.get());
                let work = &system.packets[packet];
                work.peer.set(self.handler.get());
                work.datum.set(0);
                for byte in &work.data {
                    self.letter.set(self.letter.get() % 26 + 1);
                    byte.set(self.letter.get());
                }
                system.queue(packet)
            }

            Handler { work, devices } (self, packet, system) {
                if packet != NONE {
                    let queue = if packet < WORK_PACKETS { &self.work } else { &self.devices };
                    queue.set(system.packets[packet].join(packet, queue.get(), system));
                }
                let (work, device) = (self.work.get(), self.devices.get());
                let Some(first) = system.packets.get(work) else { return system.wait() };
                let Some(byte) = first.data.get(first.datum.get()) else {
                    self.work.set(first.link.get());
                    return system.queue(work);
                };
                let Some(carrier) = system.packets.get(device) else { return system.wait() };
                self.devices.set(carrier.link.get());
                carrier.datum.set(byte.get());
                first.datum.set(first.datum.get() + 1);
                system.queue(device)
            }

            Device { pending } (self, packet, system) {
                let pending = self.pending.get();
                self.pending.set(packet);
                match (packet, pending) {
                    (NONE, NONE) => system.wait(),
                    (NONE, _) => system.queue(pending),
                    _ => system.hold(),
                }
            }
        }

        /// Runs the whole benchmark, and returns how many packets were queued and tasks held.
        pub fn run() -> (usize, usize) {
            let system = System::new([
                Idle::start(0, [1, ROUNDS]),
                Worker::start(WAITING, [HANDLER_A, 0]),
                Handler::start(WAITING, [NONE, NONE]),
                Handler::start(WAITING, [NONE, NONE]),
                Device::start(WAITING, [NONE]),
                Device::start(WAITING, [NONE]),
            ]);
            for (packet, (owner, peer)) in PACKETS.into_iter().enumerate() {
                system.packets[packet].peer.set(peer);
                system.task(owner).deliver(packet, &system);
            }
            system.current.set(DEVICE_B);
            while system.current.get() != NONE {
                let current = system.current.get();
                system.current.set(match system.task(current) {
                    task if task.is_blocked() => current.wrapping_sub(1),
                    task => system.tasks[current].step(task.wake(&system), &system),
                });
            }
            (system.queued.get(), system.held.get())
        }
    };
}

mod classes;
mod plain;

pub fn add(suite: &mut Suite) {
    const { assert!(IDLE == 0, "the scheduler ends when it steps below the idle task") };
    for (variant, run) in [("typed", classes::run as fn() -> _), ("rust dyn", plain::run)] {
        suite.add("richards", variant, run, |run, _, x| {
            assert_eq!(run(), EXPECTED);
            x
        });
    }
}
