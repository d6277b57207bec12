//! Protocols, properties, associated values, key-value coding, observing and reflection.

#[path = "../support/mod.rs"]
mod support;

mod associated;
mod calls;
mod coding;
mod costs;
mod functions;
mod history;
mod key_checks;
mod key_paths;
mod observer_lifetimes;
mod observing;
mod people;
mod properties;
mod protocols;
mod reflection;
mod results;
mod structured;
mod text;
mod untrusted;
mod values;
