//! Bringing classes in: those that were linked, at start-up, and those of bundles later.
//!
//! Start-up happens on first use, so the lower layers call [`startup`], and nothing else here.

mod attach;
#[cfg(feature = "bundles")]
pub(crate) mod bundle;
mod conflicts;
mod order;
mod privacy;
mod selectors;
pub(crate) mod startup;
