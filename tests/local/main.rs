//! Objects that stay on one thread.

#[path = "../support/mod.rs"]
mod support;

mod associated;
mod by_name;
mod casts;
mod counts;
mod intercepting;
mod observing;
mod other_threads;
mod properties;
mod sends;
mod thread_bound;
mod views;
