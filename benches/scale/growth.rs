//! Work that must take no longer for each step as there are more steps, or more threads.

use std::hint::black_box;
use std::thread;
use std::time::Instant;

use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Service {
    base: Object,
}

#[objc_methods]
impl Service {
    fn step(&self, x: i64) -> i64 {
        x + 1
    }
}

fn wrapper() -> Imp {
    imp!(|_: &Service, x: i64| -> i64 { original!(x) + 1 })
}

fn nanoseconds_each(count: usize, work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e9 / count as f64
}

fn stack_interceptions(count: usize) -> f64 {
    let class = Class::of::<Service>();
    nanoseconds_each(count, || {
        let stack: Vec<_> =
            (0..count).map(|_| class.intercept(sel!(step:), wrapper()).unwrap()).collect();
        stack.into_iter().rev().for_each(drop);
    })
}

/// The time for each class, all of which have sent the method.
fn replace_above_subclasses(depth: usize) -> f64 {
    let mut builder = ClassBuilder::new(&format!("Top{depth}"), Class::of::<Service>()).unwrap();
    builder.add_method(sel!(step:), imp!(|_: &Service, x: i64| -> i64 { x })).unwrap();
    let top = builder.register().unwrap();
    let mut class = top;
    for level in 0..depth {
        let name = format!("Level{level}Of{depth}");
        class = ClassBuilder::new(&name, class).unwrap().register().unwrap();
        black_box::<i64>(msg_send![class.instantiate().unwrap(), step: 0_i64]);
    }
    let method = top.method(sel!(step:)).unwrap();
    nanoseconds_each(depth, || {
        method.set_implementation(imp!(|_: &Service, x: i64| -> i64 { -x })).unwrap();
    })
}

/// The time for each mock that a thread adds, uses and drops.
fn mock_on_threads(threads: usize) -> f64 {
    const MOCKS: usize = 20_000;

    let mock = || {
        let (class, service) = (Class::of::<Service>(), Id::new(Service::default()));
        for _ in 0..MOCKS {
            let _mock = class.intercept_on_this_thread(sel!(step:), wrapper()).unwrap();
            black_box(service.step(0));
        }
    };
    nanoseconds_each(MOCKS * threads, || {
        thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(mock))));
    })
}

pub fn report() {
    println!("| Work | Size | ns for each |\n|-|-:|-:|");
    let row = |work: &str, sizes: [usize; 2], time: fn(usize) -> f64| {
        sizes.into_iter().for_each(|size| println!("| {work} | {size} | {:.0} |", time(size)));
    };
    row(
        "Stacking interceptions on one method, and removing them",
        [100, 1000],
        stack_interceptions,
    );
    row("Replacing a method above a line of subclasses", [100, 1000], replace_above_subclasses);
    row("Threads that each add, use and drop mocks", [1, 2], mock_on_threads);
    println!();
}
