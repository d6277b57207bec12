//! `cargo bench --bench scale`: threads, large hierarchies, start-up and memory, each at a usual
//! size and at ten times that, as Markdown tables. An argument picks one table.

mod growth;
mod hierarchy;
mod patches;
#[allow(dead_code, reason = "the other benchmarks use the rest")]
#[path = "../support/peers.rs"]
mod peers;
mod threads;

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let filter =
        std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    if "threads".contains(&filter) {
        threads::report();
    }
    if "changes".contains(&filter) {
        hierarchy::report_changes();
    }
    if "patches".contains(&filter) {
        patches::report();
    }
    if "growth".contains(&filter) {
        growth::report();
    }
    if "building".contains(&filter) {
        hierarchy::report_building()?;
    }
    Ok(())
}
