//! Objects that stay on one thread.

#[path = "../support/mod.rs"]
mod support;

mod casts;
mod counts;
mod other_threads;
mod properties;
mod thread_bound;
mod views;
