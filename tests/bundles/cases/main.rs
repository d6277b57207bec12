//! Builds plug-ins, and opens them. Bundles are for good, so each test has its own process.

mod attaching;
mod loads;
mod rebuilding;
mod refusals;
#[path = "../../support/mod.rs"]
mod support;
mod workshop;
