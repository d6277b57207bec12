//! Random cases that send a message of one signature to a method of another, by every path.
//!
//! A [`case`] is drawn from its seed by [`generate`]. [`model`] says what each of its sends must do,
//! and `real` runs it, once for each kind of class.

#![expect(clippy::duplicate_mod, reason = "one source serves both kinds of class")]

mod case;
mod generate;
mod journal;
mod model;

use crate::check::setting;

#[path = "."]
mod shared {
    use objc_core::Object as Root;

    pub mod real;
}

#[path = "."]
mod local {
    use objc_core::LocalObject as Root;

    pub mod real;
}

#[test]
fn local_classes_give_the_same_answer_on_every_path() {
    run_cases(&local::real::signatures(), local::real::run);
}

#[test]
fn shared_classes_give_the_same_answer_on_every_path() {
    run_cases(&shared::real::signatures(), shared::real::run);
}

/// The cases share their classes, so each starts with the caches that the others have left.
fn run_cases(signatures: &[case::Signature], run: fn(&case::Case)) {
    let mut random = fastrand::Rng::with_seed(setting("PROGRAMS_SEED").unwrap_or(0).into());
    for _ in 0..setting("PROGRAMS").unwrap_or(2000) {
        run(&generate::case(&mut random, signatures));
    }
}
