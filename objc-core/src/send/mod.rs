//! Sending: the caches, the fast path, and everything that happens off it.
//!
//! A [`message`] to a [`receiver`], typed by an [`entry`] or not, looks its key up in the [`cache`]
//! and calls the code there ([`fast`]), or else the first closure of a [`chain`]. Anything else is
//! [`deliver`]ed by frame: past a [`miss`] through resolution and forwarding, and as a [`request`]
//! where its objects and result need to [`adapt`].

mod adapt;
pub(crate) mod argument;
pub(crate) mod cache;
pub(crate) mod chain;
mod deliver;
pub(crate) mod entry;
pub(crate) mod error;
pub(crate) mod fast;
pub(crate) mod hooks;
pub(crate) mod invocation;
mod lookup;
pub(crate) mod message;
mod miss;
pub(crate) mod perform;
pub(crate) mod receiver;
mod request;
mod roots;
mod shortcut;
pub(crate) mod stage;
pub(crate) mod watched;
