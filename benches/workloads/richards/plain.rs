//! Richards on a plain trait.

use std::cell::Cell;

#[derive(Default)]
struct Packet {
    link: Cell<usize>,
    peer: Cell<usize>,
    datum: Cell<usize>,
    data: [Cell<usize>; 4],
}

struct Task {
    state: Cell<usize>,
    inbox: Cell<usize>,
}

trait Step {
    fn step(&self, packet: usize, system: &System) -> usize;
}

struct System {
    states: [Box<Task>; 6],
    tasks: [Box<dyn Step>; 6],
    packets: [Box<Packet>; 8],
    current: Cell<usize>,
    queued: Cell<usize>,
    held: Cell<usize>,
}

impl System {
    fn new(tasks: [(usize, Box<dyn Step>); 6]) -> Box<Self> {
        let task =
            |&(state, _): &(usize, _)| Box::new(Task { state: state.into(), inbox: NONE.into() });
        let (states, tasks) = (tasks.each_ref().map(task), tasks.map(|(_, task)| task));
        let (packets, current, queued, held) = Default::default();
        std::hint::black_box(Box::new(Self { states, tasks, packets, current, queued, held }))
    }

    fn task(&self, index: usize) -> &Task {
        &self.states[index]
    }
}

macro_rules! implementors {
    ($($name:ident { $($field:ident),* } ($this:ident, $packet:ident, $system:ident) $body:block)*) => {$(
        struct $name {
            $($field: Cell<usize>,)*
        }

        impl $name {
            fn start(state: usize, [$($field),*]: [usize; [$(stringify!($field)),*].len()]) -> (usize, Box<dyn Step>) {
                (state, Box::new(Self { $($field: $field.into()),* }))
            }
        }

        impl Step for $name {
            fn step(&$this, $packet: usize, $system: &System) -> usize $body
        }
    )*};
}

program!(kinds: implementors);
