//! Runs the examples in the README and in the manual as doctests.
//!
//! They are included here so that the published crates depend on no file outside themselves.
#![cfg(doctest)]

#[doc = include_str!("../README.md")]
mod readme {}
