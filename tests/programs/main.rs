//! Random programs, run on the runtime and on a model of it that has no caches.
//!
//! For a longer run: `PROGRAMS=100000 cargo test --release --test programs`.

mod check;
mod generate;
mod model;
mod program;
mod rare;
mod real;
mod signatures;
#[path = "../support/mod.rs"]
mod support;

use std::convert;

use crate::model::Model;
use crate::program::Step;

/// The `base` of the compiled classes.
type Root = objc_core::Object;

#[test]
fn random_programs_run_as_in_the_model() {
    let modelled = |program: &[Step]| {
        let mut model = Model::new();
        program.iter().for_each(|step| model.run(step));
        model.trace
    };
    check::agrees_with(modelled, convert::identity, 150);
}
