//! What applications build on top of messages, written in safe code on the public API alone.
#![forbid(unsafe_code)]

pub(crate) mod associated;
pub(crate) mod call;
pub(crate) mod channel;
pub(crate) mod coding;
pub(crate) mod hierarchy;
pub(crate) mod key;
pub(crate) mod observe;
pub(crate) mod outline;
pub(crate) mod property;
