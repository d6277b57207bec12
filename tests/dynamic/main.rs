//! What makes classes dynamic: changing methods, resolution, forwarding and run-time classes.

#[path = "../support/mod.rs"]
mod support;

mod advice;
mod any_signature;
mod around;
mod bodies;
mod builder;
mod caches;
mod captures;
mod casts;
mod changing;
mod exchanging;
mod fixtures;
mod forwarding;
mod initializing;
mod intercepting;
mod invocations;
mod kept;
mod limits;
mod ownership;
mod proxies;
mod reentry;
mod refusals;
mod resolving;
mod stacking;
mod threads;
mod typed;
mod unanswered;

/// What a test returns, so that its set-up can use `?`.
type Outcome = Result<(), Box<dyn std::error::Error>>;
