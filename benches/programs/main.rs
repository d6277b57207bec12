//! `cargo bench --bench programs`: whole programs on our classes, on plain Rust and on Objective-C,
//! as Markdown tables. An argument keeps only the programs whose names contain it.
//!
//! A *variant* is one way of writing the programs. Each runs in a process of its own, so that it has
//! a fresh heap, and all must give the same results. Every time is the median of three processes,
//! each giving its best. If `CHART` names a file, the README's chart is written to it.

mod cells;
#[path = "../support/chart.rs"]
mod chart;
mod common;
mod figures;
mod measure;
#[allow(dead_code, reason = "the other benchmarks use the rest")]
#[path = "../support/peers.rs"]
mod peers;
mod report;
mod variants;

use std::error::Error;
use std::{env, fs};

use self::figures::Figures;
use self::peers::Peer;

const PROGRAMS: [&str; 3] = ["richards", "deltablue", "views"];
/// The view tree's hit testing, on one thread and on two. Only the thread-safe Rust variants run it.
const READERS: &str = "readers";
/// Multiples of each program's usual size.
const SIZES: [usize; 2] = [1, 10];
const RUNS: usize = 3;
/// Whether glibc returns freed memory to the system depends on what happens to lie at the top of the
/// heap, and doubles the time of building a tree again. So no variant returns any while it is timed.
const KEEP_FREED_MEMORY: &str =
    "glibc.malloc.trim_threshold=1073741824:glibc.malloc.mmap_threshold=16777216";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    if let Ok(variant) = env::var("VARIANT") {
        return variants::run_in_this_process(&variant, &env::var("PROGRAM")?, &env::var("JOB")?);
    }
    let filter = env::args().skip(1).find(|it| !it.starts_with('-')).unwrap_or_default();
    let programs: Vec<_> = PROGRAMS.into_iter().filter(|it| it.contains(&filter)).collect();
    let has_readers = READERS.contains(&filter);
    if programs.is_empty() && !has_readers {
        return Err(format!("`{filter}` is not in any of {PROGRAMS:?} or {READERS:?}").into());
    }
    if env::var_os("LIBOBJC2").is_none() {
        eprintln!("{}", peers::NO_LIBOBJC2);
    }

    let mut figures = Figures::default();
    for program in &programs {
        let variants = variants::of(program)?;
        for size in SIZES {
            time(program, size, &variants, &mut figures)?;
        }
        for variant in &variants {
            figures.record(variant.name, 1, run(variant, program, "memory")?)?;
        }
    }
    if has_readers {
        time(READERS, 1, &variants::thread_safe()?, &mut figures)?;
    }

    if !programs.is_empty() {
        report::print_programs(&figures, &programs);
    }
    if has_readers {
        report::print_readers(&figures);
    }
    if let Some(file) = env::var_os("CHART") {
        fs::write(file, report::chart(&figures).ok_or("the chart needs all three programs")?)?;
    }
    Ok(())
}

/// The variants take turns, so that a busy moment does not fall on one alone.
fn time(program: &str, size: usize, variants: &[Peer], figures: &mut Figures) -> Result<()> {
    for _ in 0..RUNS {
        for variant in variants {
            figures.record(variant.name, size, run(variant, program, &size.to_string())?)?;
        }
    }
    Ok(())
}

/// The job is `memory`, or a size to time the program at.
fn run(variant: &Peer, program: &str, job: &str) -> Result<Vec<(String, f64)>> {
    let mut variables = vec![("VARIANT", variant.name), ("PROGRAM", program), ("JOB", job)];
    if job != "memory" {
        variables.push(("GLIBC_TUNABLES", KEEP_FREED_MEMORY));
    }
    variant.run(&variables)
}
