//! The tables and the chart.

use crate::figures::Figures;
use crate::variants::{ALL, ARC, ATOMIC, BY_HAND, GCC, LOCAL, NONATOMIC, RC, SHARED};
use crate::{PROGRAMS, SIZES, chart};

const VIEW_PHASES: [&str; 4] =
    ["views: lay out", "views: hit test", "views: bubble", "views: build and free"];

/// One variant's time over another's, and the most that it should be.
struct Target {
    ours: &'static str,
    peer: &'static str,
    in_each_program: Option<f64>,
    in_the_mean: f64,
}

const TARGETS: [Target; 4] = [
    Target { ours: LOCAL, peer: NONATOMIC, in_each_program: Some(1.0), in_the_mean: 0.5 },
    Target { ours: LOCAL, peer: RC, in_each_program: Some(1.1), in_the_mean: 1.1 },
    Target { ours: SHARED, peer: ATOMIC, in_each_program: None, in_the_mean: 0.5 },
    Target { ours: SHARED, peer: ARC, in_each_program: Some(1.0), in_the_mean: 1.0 },
];

pub fn print_programs(figures: &Figures, programs: &[&str]) {
    let ratios = TARGETS.map(|it| format!("{} / {}", it.ours, it.peer));
    println!("Times are in microseconds. A ratio in bold misses its target.\n");
    print_header("Program", [String::from("Size")].into_iter().chain(names()).chain(ratios));
    for size in SIZES {
        for &program in programs {
            let phases = if program == "views" { &VIEW_PHASES[..] } else { &[] };
            for phase in phases {
                print_times(phase, size, |it| figures.median(phase, size, it), |_| None);
            }
            let time = |variant| figures.median(program, size, variant);
            print_times(program, size, time, |target| target.in_each_program);
        }
        if programs == PROGRAMS {
            let time = |variant| geometric_mean(figures, size, variant);
            print_times("**Geometric mean**", size, time, |target| Some(target.in_the_mean));
        }
    }
    let targets = TARGETS.map(|it| match it.in_each_program {
        Some(each) => format!("each {each}, mean {}", it.in_the_mean),
        None => format!("mean {}", it.in_the_mean),
    });
    print_row("Target, at most", vec![String::new(); 1 + ALL.len()].into_iter().chain(targets));

    println!();
    print_header("Bytes per object", names());
    for program in programs {
        let bytes = |variant| figures.median(&format!("memory of {program}"), 1, variant);
        print_row(program, ALL.map(|it| bytes(it).map_or_default(|bytes| format!("{bytes:.0}"))));
    }
    println!();
}

fn print_times(
    row: &str,
    size: usize,
    time: impl Fn(&'static str) -> Option<f64>,
    limit: impl Fn(&Target) -> Option<f64>,
) {
    let ratio = |target: &Target| {
        let ratio = time(target.ours)? / time(target.peer)?;
        let is_missed = limit(target).is_some_and(|limit| ratio > limit);
        Some(if is_missed { format!("**{ratio:.2}**") } else { format!("{ratio:.2}") })
    };
    let times = ALL.map(|variant| time(variant).map_or_default(microseconds));
    let ratios = TARGETS.iter().map(|target| ratio(target).unwrap_or_default());
    print_row(row, [format!("{size}×")].into_iter().chain(times).chain(ratios));
}

pub fn print_readers(figures: &Figures) {
    let columns = ["One thread, µs", "Two threads, each as much, µs", "Throughput"];
    print_header("Hit testing one tree", columns.map(String::from));
    for variant in [SHARED, ARC] {
        let time = |row| figures.median(row, 1, variant).expect("the readers have been timed");
        let (one, two) = (time("one reader"), time("two readers"));
        let throughput = format!("{:.2}×", 2.0 * one / two);
        print_row(variant, [microseconds(one), microseconds(two), throughput]);
    }
}

/// `None` unless every program has run.
pub fn chart(figures: &Figures) -> Option<String> {
    let bars = [
        ("objc-core, local", LOCAL),
        ("Rust Rc<dyn Trait>", RC),
        ("libobjc2, ARC", NONATOMIC),
        ("libobjc2, no ARC", BY_HAND),
        ("GCC libobjc, no ARC", GCC),
        ("objc-core, shared", SHARED),
        ("Rust Arc<dyn Trait>", ARC),
        ("libobjc2, ARC, atomic", ATOMIC),
    ];
    let local = geometric_mean(figures, 1, LOCAL)?;
    let bar = |(label, variant)| {
        let time = geometric_mean(figures, 1, variant)? / local;
        Some((label, time, [LOCAL, SHARED].contains(&variant)))
    };
    let bars: Vec<_> = bars.into_iter().filter_map(bar).collect();
    Some(chart::svg(
        "Richards, DeltaBlue and a view tree: relative time (shorter is faster)",
        &bars,
    ))
}

fn geometric_mean(figures: &Figures, size: usize, variant: &'static str) -> Option<f64> {
    let times = PROGRAMS.iter().map(|program| figures.median(program, size, variant));
    Some(times.product::<Option<f64>>()?.powf(1.0 / PROGRAMS.len() as f64))
}

fn names() -> [String; ALL.len()] {
    ALL.map(String::from)
}

fn microseconds(nanoseconds: f64) -> String {
    format!("{:.0}", nanoseconds / 1e3)
}

fn print_header(first: &str, others: impl IntoIterator<Item = String>) {
    let others: Vec<_> = others.into_iter().collect();
    let alignments = "-:|".repeat(others.len());
    print_row(first, others);
    println!("|-|{alignments}");
}

fn print_row(first: &str, others: impl IntoIterator<Item = String>) {
    println!("| {first} | {} |", Vec::from_iter(others).join(" | "));
}
