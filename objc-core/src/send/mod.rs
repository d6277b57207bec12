//! Sending: the caches, the fast path, and everything that happens off it.
//!
//! A send looks its key up in the receiver's [`cache`] and calls the code there ([`fast`]).
//! Otherwise it is [`deliver`]ed by frame: to a [`chain`] of closures, through [`adapt`]ation of
//! its objects and result, or down the [`miss`] path of resolution and forwarding.

pub(crate) mod adapt;
pub(crate) mod argument;
pub(crate) mod cache;
pub(crate) mod chain;
pub(crate) mod deliver;
pub(crate) mod entry;
pub(crate) mod error;
pub(crate) mod fast;
pub(crate) mod hooks;
pub(crate) mod invocation;
mod lookup;
pub(crate) mod message;
pub(crate) mod miss;
pub(crate) mod perform;
pub(crate) mod receiver;
mod request;
mod roots;
mod shortcut;
pub(crate) mod stage;
pub(crate) mod watched;
