//! The macros work whatever surrounds them, and add no warning of their own.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, clippy::pedantic)]

mod attributes;
mod blocks;
mod conditions;
mod evaluation;
mod lifetimes;
pub mod lints;
mod names;
#[path = "../support/mod.rs"]
#[allow(clippy::pedantic)]
mod support;
pub mod surroundings;

/// The selectors of the class's own methods, sorted.
fn selectors(class: objc_core::Class) -> Vec<String> {
    let mut names: Vec<_> = class.methods().iter().map(|it| it.selector().to_string()).collect();
    names.sort();
    names
}
