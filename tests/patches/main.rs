//! Patches, and methods that one object has of its own.

#[path = "../support/mod.rs"]
mod support;

mod classes;
mod costs;
mod failures;
mod fixtures;
mod lasting;
mod one_object;
mod ordering;
mod replacing;
mod wrapping;
