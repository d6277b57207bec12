//! Sending: from a call site to a method's body. `docs/architecture.md` defines the terms.
//!
//! A message takes the first of these steps that can serve it:
//!
//! 1. **The call site** ([`site`]) works out the message's types and its
//!    [`destination`].
//! 2. **The fast path** ([`fast`]) reads the destination's caches, and calls what they hold.
//! 3. Otherwise the arguments move to a [`frame`]. Senders that know their types only at run time
//!    ([`perform`], [`invocation`]) start here, with a [`request`].
//! 4. **The look-up** ([`lookup`]) searches the method tables, and fills the caches. A method with
//!    other types is reached through an adapter ([`adapt`]), and one with interceptions down its
//!    [`chain`].
//! 5. **Forwarding** ([`forward`]) deals with a message that has no method. Each new receiver starts
//!    again at the look-up.

mod adapt;
mod blame;
pub(crate) mod chain;
pub(crate) mod destination;
pub(crate) mod error;
pub(crate) mod fast;
pub(crate) mod forward;
mod frame;
pub(crate) mod function;
mod imp;
mod inherited;
pub(crate) mod invocation;
mod lookup;
pub(crate) mod perform;
mod request;
mod roots;
pub(crate) mod site;
mod untyped;
