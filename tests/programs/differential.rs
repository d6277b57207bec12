//! Random programs, run on this runtime and on GCC's libobjc.
//!
//! It needs GCC's Objective-C compiler (`gobjc` in Debian), so a plain `cargo test` leaves it out.
//! For a longer run: `PROGRAMS=10000 cargo test --release --test differential`.

mod check;
mod gcc;
mod generate;
mod model;
mod program;
mod real;
#[path = "../support/mod.rs"]
mod support;

/// The `base` of the compiled classes.
type Root = objc_core::Object;

#[test]
fn random_programs_run_as_on_gcc() {
    check::agrees_with(gcc::run, gcc::shared, 200);
}
