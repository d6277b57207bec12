//! Sends while other threads send, or change methods.

use std::hint::black_box;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Instant;

use objc_core::prelude::*;

const SENDS: u32 = 10_000_000;

#[objc_class]
#[derive(Default)]
struct Shared {
    base: Object,
}

#[objc_methods]
impl Shared {
    fn step(&self, x: i64) -> i64 {
        x + 1
    }

    fn wrapped(&self, x: i64) -> i64 {
        x + 2
    }

    fn left(&self, x: i64) -> i64 {
        x + 3
    }

    fn right(&self, x: i64) -> i64 {
        x + 4
    }
}

#[inline(never)]
fn plain(object: &Object) {
    black_box((0..SENDS).fold(0, |x: i64, _| msg_send![object, step: x]));
}

#[inline(never)]
fn typed(object: &Object) {
    let object: &Shared = object.downcast_ref().expect("it is the shared object");
    black_box((0..SENDS).fold(0, |x, _| object.step(x)));
}

#[inline(never)]
fn intercepted(object: &Object) {
    black_box((0..SENDS).fold(0, |x: i64, _| msg_send![object, wrapped: x]));
}

/// The same loop with no runtime, which shows what the machine itself adds when its cores are busy.
#[inline(never)]
fn control(_: &Object) {
    let step: &dyn Fn(i64) -> i64 = black_box(&|x| x + 1);
    black_box((0..SENDS).fold(0, |x, _| step(x)));
}

/// Nanoseconds per send and core, at best, with `threads` sending at once.
fn time(threads: usize, send: impl Fn() + Sync) -> f64 {
    let cores = thread::available_parallelism().map_or(1, usize::from).min(threads);
    let once = |_| {
        let start = Instant::now();
        thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(&send))));
        start.elapsed().as_secs_f64() * 1e9 * cores as f64 / threads as f64 / f64::from(SENDS)
    };
    (0..if threads > 2 { 2 } else { 7 }).map(once).fold(f64::MAX, f64::min)
}

/// Runs `measure` while another thread repeats `disturb`.
fn during(disturb: impl Fn() + Sync, measure: impl FnOnce() -> f64) -> f64 {
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Relaxed) {
                disturb();
            }
        });
        let time = measure();
        done.store(true, Relaxed);
        time
    })
}

pub fn report() {
    let (class, object) = (Class::of::<Shared>(), Id::new(Shared::default()));
    let wrapper = imp!(|_: &Shared, x: i64| -> i64 { original!(x) + 1 });
    class.intercept(sel!(wrapped:), wrapper.clone()).unwrap().forever();
    black_box((object.left(0), object.right(0)));
    let exchange = || class.exchange_methods(sel!(left:), sel!(right:)).unwrap();
    let intercept = || drop(class.intercept(sel!(left:), wrapper.clone()).unwrap());

    println!("| Sends to one object | ns per send and core | Times one thread alone |\n|-|-:|-:|");
    for (kind, send) in [
        ("`dyn` call", control as fn(&Object)),
        ("Typed send", typed),
        ("Untyped send", plain),
        ("Intercepted send", intercepted),
    ] {
        let send = || send(black_box(&object));
        let alone = time(1, send);
        let row = |what: &str, time: f64| {
            println!("| {kind}, {what} | {time:.2} | {:.2} |", time / alone)
        };
        row("one thread", alone);
        row("2 threads", time(2, send));
        row("20 threads", time(20, send));
        row("while a thread exchanges other methods", during(exchange, || time(1, send)));
        row("while a thread intercepts another method", during(intercept, || time(1, send)));
    }
    println!();
}
