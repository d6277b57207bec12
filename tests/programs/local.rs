//! The random programs again, with `LocalObject` above the compiled classes. An object then belongs to
//! the thread that made it, and what other threads try with it must fail.

mod check;
mod generate;
mod model;
mod program;
mod real;
#[path = "../support/mod.rs"]
mod support;

use std::convert;

use crate::model::Model;
use crate::program::Step;

/// The `base` of the compiled classes.
type Root = objc_core::LocalObject;

#[test]
fn random_programs_run_as_in_the_model() {
    let modelled = |program: &[Step]| {
        let mut model = Model::new().with_local_classes();
        program.iter().for_each(|step| model.run(step));
        model.trace
    };
    check::agrees_with(modelled, convert::identity, 150);
}
