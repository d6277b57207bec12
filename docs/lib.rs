//! Runs the examples in the README and in the manual as doctests.
//!
//! They are included here so that the published crates depend on no file outside themselves.
#![cfg(doctest)]

#[doc = include_str!("../README.md")]
mod readme {}

#[doc = include_str!("architecture.md")]
mod architecture {}

#[doc = include_str!("categories.md")]
mod categories {}

#[doc = include_str!("changing.md")]
mod changing {}

#[doc = include_str!("classes.md")]
mod classes {}

#[doc = include_str!("forwarding.md")]
mod forwarding {}

#[doc = include_str!("lifetime.md")]
mod lifetime {}

#[doc = include_str!("objective-c.md")]
mod objective_c {}

#[doc = include_str!("patches.md")]
mod patches {}

#[doc = include_str!("properties.md")]
mod properties {}

#[doc = include_str!("protocols.md")]
mod protocols {}

#[doc = include_str!("reflection.md")]
mod reflection {}

#[doc = include_str!("sending.md")]
mod sending {}

#[doc = include_str!("values.md")]
mod values {}
