//! Several threads send, change and release at random on a few shared objects.
//!
//! Every answer is checked, and at the end every object and capture must have been dropped. It runs
//! for `OBJC_CORE_STRESS_SECONDS`, or one second, and is at its sharpest under `.ci/sanitizers`.

#[path = "../support/mod.rs"]
mod support;

mod actions;
mod patches;
mod world;

use std::time::{Duration, Instant};
use std::{env, thread};

use fastrand::Rng;

use crate::actions::{ACTIONS, Worker};
use crate::support::watchdog;
use crate::world::World;

const THREADS: u64 = 4;

/// What each thread does in a round. Each round has new threads, and new classes to initialize.
const STEPS: u64 = 4_000;

fn round(number: u64) {
    let world = World::new(number);
    thread::scope(|scope| {
        for thread in 0..THREADS {
            let mut worker = Worker::new(&world, Rng::with_seed(number * THREADS + thread));
            scope.spawn(move || (0..STEPS).for_each(|_| worker.pick(ACTIONS)(&mut worker)));
        }
    });
    assert_eq!(world.finish(), 0, "round {number} left objects or captures alive");
}

#[test]
fn every_answer_is_right_and_everything_is_dropped() {
    let seconds = env::var("OBJC_CORE_STRESS_SECONDS").map_or(1, |text| text.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    let rounds = (0..).take_while(|&number| number == 0 || Instant::now() < end);
    let rounds = rounds.map(|number| watchdog(move || round(number))).count() as u64;
    println!("{} actions in {rounds} rounds", rounds * THREADS * STEPS);
}
