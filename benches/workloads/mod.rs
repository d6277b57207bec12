//! What is timed. A row that is named as in `benches/peers` does the same work as it does there.

#![expect(clippy::unit_arg, reason = "`keep` takes any result, so that a step is one expression")]

mod classes;
mod dynamic;
mod hot_methods;
mod interfaces;
mod local;
#[allow(dead_code, reason = "the example's tests use the rest")]
#[path = "../../examples/editor/model/mod.rs"]
mod model;
mod objects;
#[path = "../../examples/editor/script.rs"]
mod script;
mod sends;
mod services;
mod spread;

use std::hint::black_box;
use std::time::{Duration, Instant};

/// One way of doing one row's work.
pub struct Workload {
    pub row: &'static str,
    /// Starts with `rust` where it does the work without this library.
    pub variant: &'static str,
    /// How many operations one step is.
    pub operations: u32,
    run: Box<dyn FnMut(u64)>,
}

impl Workload {
    pub fn time(&mut self, steps: u64) -> Duration {
        let start = Instant::now();
        (self.run)(steps);
        start.elapsed()
    }
}

#[derive(Default)]
pub struct Suite(pub Vec<Workload>);

impl Suite {
    pub fn all() -> Self {
        let mut suite = Self::default();
        for add in [
            sends::add,
            objects::add,
            local::add,
            dynamic::add,
            services::add,
            interfaces::add,
            spread::add,
            hot_methods::add,
        ] {
            add(&mut suite);
        }
        suite.add("editor_example", "whole script", (), |(), _, x| objects::keep(script::run(), x));
        suite
    }

    /// Adds a loop of `step(state, counter, x)`, where each step gets the result of the one before.
    /// The optimiser cannot see into `state`.
    fn add<S: Copy + 'static>(
        &mut self,
        row: &'static str,
        variant: &'static str,
        state: S,
        mut step: impl FnMut(S, usize, i64) -> i64 + 'static,
    ) -> &mut Workload {
        let run = Box::new(move |steps| {
            let (state, mut counter, mut x) = (black_box(state), 0, 0);
            // In a debug build, a `for` loop would cost more than a step.
            while counter < steps as usize {
                x = step(state, counter, x);
                counter += 1;
            }
            black_box(x);
        });
        self.0.push(Workload { row, variant, operations: 1, run });
        self.0.last_mut().expect("just pushed")
    }
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}
