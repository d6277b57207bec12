//! `cargo bench --bench compare`: our workloads and the Objective-C runtimes' in one run, as a
//! Markdown table of times and ratios. An argument keeps only the rows that contain it, or one of
//! its parts between commas.
//!
//! Every figure is the median of three runs, each the best of seven loops.

#[path = "../support/peers.rs"]
mod peers;
#[path = "../workloads/mod.rs"]
mod workloads;

use std::collections::HashMap;
use std::error::Error;
use std::process::Command;
use std::time::Duration;

use self::peers::Peer;
use self::workloads::{Suite, Workload};

const RUNS: usize = 3;
const LOOPS: usize = 7;
const LOOP_TIME: Duration = Duration::from_millis(5);

/// Nanoseconds per operation in each run, by row and by variant or peer.
#[derive(Default)]
struct Times(HashMap<(String, &'static str), Vec<f64>>);

impl Times {
    fn record(&mut self, row: &str, who: &'static str, nanoseconds: f64) {
        self.0.entry((row.to_owned(), who)).or_default().push(nanoseconds);
    }

    fn median(&self, row: &str, who: &'static str) -> Option<f64> {
        let mut times = self.0.get(&(row.to_owned(), who))?.clone();
        times.sort_by(f64::total_cmp);
        Some(times[times.len() / 2])
    }
}

fn best_of_loops(workload: &mut Workload) -> f64 {
    let mut steps = 1;
    while workload.time(steps) < LOOP_TIME {
        steps *= 2;
    }
    let best = (0..LOOPS).map(|_| workload.time(steps)).min().unwrap_or_default();
    best.as_secs_f64() * 1e9 / steps as f64 / f64::from(workload.operations)
}

fn all_peers() -> Result<Vec<Peer>, Box<dyn Error>> {
    let mut all = peers::bare("runtime")?;
    if all.len() == 1 {
        eprintln!("{}", peers::NO_LIBOBJC2);
    }

    let config = |option| peers::output(Command::new("gnustep-config").arg(option));
    if let (Ok(flags), Ok(libraries)) = (config("--objc-flags"), config("--base-libs")) {
        let flags: Vec<_> = flags.split_whitespace().chain(libraries.split_whitespace()).collect();
        all.push(peers::compile("Base", "gcc", "foundation", &flags)?);
    } else {
        eprintln!(
            "GNUstep Base is left out: on Debian, install the package `libgnustep-base-dev`."
        );
    }
    Ok(all)
}

fn main() -> Result<(), Box<dyn Error>> {
    let filter =
        std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let peers = all_peers()?;
    let mut workloads = Suite::all().0;
    workloads.retain(|workload| filter.split(',').any(|part| workload.row.contains(part)));

    let mut times = Times::default();
    for _ in 0..RUNS {
        for peer in &peers {
            for (row, nanoseconds) in peer.run(&[("ROWS", &filter)])? {
                times.record(&row, peer.name, nanoseconds);
            }
        }
        for workload in &mut workloads {
            times.record(workload.row, workload.variant, best_of_loops(workload));
        }
    }

    println!(
        "| Workload | Variant | ns | Best peer, ns | Times faster | Plain Rust, ns | Times that |"
    );
    println!("|-|-|-:|-|-:|-|-:|");
    let is_plain = |workload: &&Workload| workload.variant.starts_with("rust ");
    for Workload { row, variant, .. } in workloads.iter().filter(|workload| !is_plain(workload)) {
        let ours = times.median(row, variant).ok_or("a workload was not timed")?;
        let timed = |who| Some((who, times.median(row, who)?));
        let peer =
            peers.iter().filter_map(|peer| timed(peer.name)).min_by(|a, b| a.1.total_cmp(&b.1));
        let plain = workloads
            .iter()
            .filter(is_plain)
            .find(|it| it.row == *row)
            .and_then(|it| timed(it.variant));
        let peer = peer
            .map_or(" | ".into(), |(name, time)| format!("{name} {time:.2} | {:.1}", time / ours));
        let plain = plain.map_or(" | ".into(), |(name, time)| {
            format!("`{}` {time:.2} | {:.2}", name.trim_start_matches("rust "), ours / time)
        });
        println!("| {row} | {variant} | {ours:.2} | {peer} | {plain} |");
    }
    Ok(())
}
