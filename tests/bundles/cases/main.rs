//! Builds plug-ins, and opens them. Bundles are for good, so each test has its own process.

mod attaching;
mod files;
mod loads;
mod own_types;
mod patching;
mod rebuilding;
mod refusals;
#[path = "../../support/mod.rs"]
mod support;
mod workshop;
