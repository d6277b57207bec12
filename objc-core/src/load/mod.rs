//! Getting classes ready: attaching what was compiled, running its loads, and initializing each class.
//!
//! All this happens on first use, so whatever can be a first use is defined here: [`Class::of`](crate::Class::of),
//! making an object, and finding something by its name.

pub(crate) mod attach;
mod conflicts;
mod initialize;
mod instantiate;
mod names;
pub(crate) mod order;
mod privacy;
pub(crate) mod startup;
