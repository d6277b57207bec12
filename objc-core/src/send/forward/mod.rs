//! What happens to a message that has no method: resolution, then forwarding.
//!
//! [`route`] takes a message through the stages, in the order of Objective-C. Each stage asks a
//! *hook*, which is an ordinary message to the receiver or its class, sent with no lock held.
#![allow(unsafe_code)]

mod depth;
pub(super) mod handler;
pub(crate) mod hooks;
mod resolve;
pub(crate) mod traits;

use self::depth::Nested;
use super::destination::Destination;
use super::error::{Cause, SendError};
use crate::limits::MAX_HOPS;
use crate::object::header::Object;
use crate::object::id::Id;
use crate::types::selector::Sel;

/// A message on its way, in either of its two forms: a [frame](super::frame), whose types were
/// known to the compiler, or a [list of arguments](super::request).
pub(super) trait Routed {
    fn selector(&self) -> Sel;

    /// Whether the message makes sense for any receiver, however short-lived.
    fn is_forwardable(&self) -> bool;

    /// Calls the method at `here`. Returns false, having done nothing, if there is none.
    ///
    /// # Safety
    /// Unless the message `is_forwarded`, a result may borrow from the receiver for as long as the
    /// sender expects.
    unsafe fn call_method(
        &mut self,
        here: Destination<'_>,
        is_forwarded: bool,
    ) -> Result<bool, SendError>;

    /// Gives the message to the receiver's `forward_invocation`.
    ///
    /// # Safety
    /// The message is forwardable.
    unsafe fn hand_to_handler(&mut self, here: Destination<'_>) -> Result<(), SendError>;
}

/// Takes `message` to whoever answers it.
///
/// # Safety
/// A result may borrow from the first receiver for as long as the sender expects.
#[inline(always)]
pub(super) unsafe fn route(
    first: Destination<'_>,
    message: &mut impl Routed,
) -> Result<(), SendError> {
    let first = first.initialized();
    // SAFETY: in both calls, `first` is the receiver that the sender chose.
    unsafe {
        if message.call_method(first, false)? { Ok(()) } else { route_missed(first, message) }
    }
}

/// # Safety
/// As for [`route`].
#[inline(never)]
unsafe fn route_missed(first: Destination<'_>, message: &mut impl Routed) -> Result<(), SendError> {
    let selector = message.selector();
    let mut forwarding_target: Option<Id<Object>> = None;
    let mut hops = 0;
    loop {
        let here = forwarding_target.as_deref().map_or(first, Destination::of);
        here.check_thread(selector)?;
        // SAFETY: with no hop, the receiver is still the sender's.
        if here.table().ask_resolver(selector) && unsafe { message.call_method(here, hops > 0) }? {
            return Ok(());
        }
        if !here.table().is_ready() {
            here.ready(selector)?;
        }
        if !message.is_forwardable() {
            return Err(SendError::unrecognized(first, selector, Cause::Unforwardable));
        }
        if hops == MAX_HOPS {
            return Err(SendError::new(first, selector, Cause::TooManyHops));
        }
        let Some(next) = next_target(here.receiver(), selector) else {
            let _nested = Nested::enter()
                .ok_or_else(|| SendError::new(here, selector, Cause::TooManyHops))?;
            if Destination::of(here.receiver()).has_no_handler() {
                return Err(here.reject(selector));
            }
            // SAFETY: a message that is not forwardable has failed above.
            return unsafe { message.hand_to_handler(here) };
        };
        hops += 1;
        let next = Destination::of(forwarding_target.insert(next)).initialized();
        // SAFETY: the message is marked as forwarded, so its result does not borrow.
        if unsafe { message.call_method(next, true) }? {
            return Ok(());
        }
    }
}

/// The other object that `receiver` wants `selector` sent to, if there is one.
#[inline(always)]
fn next_target(receiver: &Object, selector: Sel) -> Option<Id<Object>> {
    // The hook itself may send something that misses.
    let _nested = Nested::enter()?;
    Destination::of(receiver).forwarding_target(selector).filter(|next| !next.is(receiver))
}
