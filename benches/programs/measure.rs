//! Measuring a Rust variant in this process. `benches/peers/programs.h` does the same for the others.

use std::hint::black_box;
use std::thread;
use std::time::{Duration, Instant};

use crate::common::views::Scene;

const LEAST_REPEATS: usize = 4;
const LEAST_TIME: Duration = Duration::from_millis(40);

/// One program, in one variant.
pub struct Program {
    /// Times each of its rows at this size.
    pub time: fn(usize),
    /// Makes this many thousands of its objects, or a few more, and leaks them. Returns how many.
    pub populate: fn(usize) -> usize,
}

/// Prints the best time of `work` in nanoseconds, and its result, which must never change.
pub fn time(row: &str, mut work: impl FnMut() -> u64) -> Duration {
    let result = work();
    let began = Instant::now();
    let mut best = Duration::MAX;
    let mut repeats = 0;
    while repeats < LEAST_REPEATS || began.elapsed() < LEAST_TIME {
        let start = Instant::now();
        let again = black_box(&mut work)();
        best = best.min(start.elapsed());
        assert_eq!(again, result, "the result of `{row}` changed");
        repeats += 1;
    }
    println!("{row}\t{}\nresult of {row}\t{result}", best.as_nanos());
    best
}

pub fn time_views<S: Scene>(size: usize) {
    let scene = S::build(size);
    let total = time("views: lay out", || scene.lay_out())
        + time("views: hit test", || scene.hit_test())
        + time("views: bubble", || scene.bubble())
        + time("views: build and free", || S::build(size).view_count() as u64);
    println!("views\t{}", total.as_nanos());
}

/// Every thread does the same work on the same views, so readers that scale take no longer on two.
pub fn time_readers<S: Scene + Sync>(size: usize) {
    const PASSES: usize = 20;

    let scene = S::build(size);
    scene.lay_out();
    let read = || (0..PASSES).map(|_| scene.hit_test()).sum::<u64>();
    time("one reader", read);
    time("two readers", || {
        thread::scope(|scope| {
            let other = scope.spawn(read);
            read() + other.join().unwrap()
        })
    });
}

/// Prints the growth of resident memory for each object, which counts the allocator's share too.
pub fn memory(name: &str, program: &Program) {
    let resident = || memory_stats::memory_stats().expect("no memory statistics").physical_mem;
    (program.populate)(1);
    let before = resident();
    let count = (program.populate)(200);
    println!("memory of {name}\t{}", (resident() - before) as f64 / count as f64);
}
