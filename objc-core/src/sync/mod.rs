//! Concurrent building blocks, which know nothing of classes or messages.

mod barrier;
pub(crate) mod claim;
pub(crate) mod counts;
pub(crate) mod gate;
pub(crate) mod hazard;
pub(crate) mod list;
pub(crate) mod names;
mod primitives;
pub(crate) mod static_ref;
pub(crate) mod table;
