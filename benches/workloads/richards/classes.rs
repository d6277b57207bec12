//! Richards on our classes.

use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Packet {
    base: Object,
    link: Ivar<usize>,
    peer: Ivar<usize>,
    datum: Ivar<usize>,
    data: [Ivar<usize>; 4],
}

#[objc_class]
struct Task {
    base: Object,
    state: Ivar<usize>,
    inbox: Ivar<usize>,
}

#[objc_methods]
impl Task {
    #[dynamic]
    fn step(&self, packet: usize, system: &System) -> usize;
}

#[objc_class]
struct System {
    base: Object,
    tasks: [Id<Task>; 6],
    packets: [Id<Packet>; 8],
    current: Ivar<usize>,
    queued: Ivar<usize>,
    held: Ivar<usize>,
}

impl System {
    fn new(tasks: [Id<Task>; 6]) -> Id<Self> {
        let (packets, current, queued, held) = Default::default();
        Id::new(Self { base: Object::new(), tasks, packets, current, queued, held })
    }

    fn task(&self, index: usize) -> &Task {
        &self.tasks[index]
    }
}

macro_rules! subclasses {
    ($($name:ident { $($field:ident),* } ($this:ident, $packet:ident, $system:ident) $body:block)*) => {$(
        #[objc_class]
        struct $name {
            base: Task,
            $($field: Ivar<usize>,)*
        }

        #[objc_methods]
        impl $name {
            fn start(state: usize, [$($field),*]: [usize; [$(stringify!($field)),*].len()]) -> Id<Task> {
                let base = Task { base: Object::new(), state: state.into(), inbox: NONE.into() };
                Id::upcast(Id::new(Self { base, $($field: $field.into()),* }))
            }

            #[overrides]
            fn step(&$this, $packet: usize, $system: &System) -> usize $body
        }
    )*};
}

program!(methods: objc_methods, kinds: subclasses);
