//! Building many classes, and changing a method among them.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use objc_core::prelude::*;

use crate::peers;

const METHODS: usize = 20;

fn body() -> Imp {
    imp!(|_: &Object, x: i64| -> i64 { x + 1 })
}

fn build(prefix: &str, count: usize, superclass: Class, methods: usize) -> Vec<Class> {
    let selectors: Vec<_> = (0..methods).map(|n| Sel::new(&format!("m{n}:"))).collect();
    let body = body();
    let class = |n| {
        let mut builder = ClassBuilder::new(&format!("{prefix}{n}"), superclass).unwrap();
        for &selector in &selectors {
            builder.add_method(selector, body.clone()).unwrap();
        }
        builder.register().unwrap()
    };
    (0..count).map(class).collect()
}

fn send_to_each(classes: &[Class]) {
    black_box(
        classes.iter().fold(0, |x: i64, class| msg_send![class.instantiate().unwrap(), m0: x]),
    );
}

pub fn milliseconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64() * 1e3, result)
}

pub fn resident_bytes() -> usize {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
}

pub fn report_building() -> Result<(), Box<dyn Error>> {
    let peers = peers::bare("classes")?;
    println!(
        "| Classes of {METHODS} methods | Runtime | Built, ms | First sends, ms | Bytes per class |"
    );
    println!("|-:|-|-:|-:|-:|");
    for count in [10_000, 100_000] {
        let before = resident_bytes();
        let (built, classes) = milliseconds(|| {
            build(&format!("Built{count}_"), count, Class::of::<Object>(), METHODS)
        });
        let (sent, ()) = milliseconds(|| send_to_each(&classes));
        println!(
            "| {count} | objc-core | {built:.0} | {sent:.0} | {} |",
            (resident_bytes() - before) / count
        );
        // One size is enough for the peers, of which GCC's needs a second for this one.
        for peer in peers.iter().filter(|_| count == 10_000) {
            let times = peer.run(&[("CLASSES", &count.to_string())])?;
            println!("| {count} | {} | {:.0} | {:.0} | |", peer.name, times[0].1, times[1].1);
        }
    }
    println!();
    Ok(())
}

pub fn report_changes() {
    println!(
        "| Subclasses that inherit the method | Other classes | Replacing it, ns |\n|-:|-:|-:|"
    );
    for (round, added) in [1_000, 9_000].into_iter().enumerate() {
        send_to_each(&build(&format!("Other{round}_"), added, Class::of::<Object>(), 1));
        for affected in [0, 100, 1_000] {
            let others = Class::all().len();
            let top = build(&format!("Top{round}_{affected}_"), 1, Class::of::<Object>(), 1)[0];
            send_to_each(&[build(&format!("{top}_"), affected, top, 0), vec![top]].concat());
            let replace = |_| drop(top.replace_method(sel!(m0:), body()).unwrap());
            let best = (0..7)
                .map(|_| milliseconds(|| (0..100).for_each(replace)).0)
                .fold(f64::MAX, f64::min);
            println!("| {affected} | {others} | {:.0} |", best * 1e4);
        }
    }
    println!();
}
