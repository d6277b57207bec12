//! What applications build on top of messages, written in safe code on the public API alone.
#![forbid(unsafe_code)]

mod accessors;
pub(crate) mod associated;
mod call;
pub(crate) mod call_error;
mod coding;
mod elements;
pub(crate) mod hierarchy;
pub(crate) mod hint;
pub(crate) mod key;
pub(crate) mod key_error;
mod key_path;
pub(crate) mod observe;
mod outline;
pub(crate) mod property;
