//! The object model: selectors, classes, sends, categories, initialization and lifetimes.

#[path = "../support/mod.rs"]
mod support;

mod allocation;
mod categories;
mod classes;
mod dealloc;
mod descriptors;
mod detached;
mod errors;
mod family;
mod handles;
mod hooks;
mod initialize;
mod initialize_threads;
mod ivar;
mod nil;
mod selectors;
mod sends;
mod tour;
