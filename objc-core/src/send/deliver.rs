//! Every send that has no native code to call: by frame, and so compiled once for all signatures.
#![allow(unsafe_code)]

use super::argument::{Unsent, release};
use super::cache::Callee;
use super::error::SendError;
use super::fast::Target;
use super::miss::Search;
use super::request::Request;
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::types::abi::Frame;
use crate::types::selector::Sel;
use crate::types::signature::Key;

impl Callee {
    /// # Safety
    /// The callee was found for `key` in an isa that suits `receiver`, and `frame` has the key's
    /// signature.
    #[inline(always)]
    pub(super) unsafe fn call(
        self,
        receiver: &Object,
        key: &Key,
        sent: Option<Sel>,
        frame: Frame<'_>,
    ) -> Result<(), SendError> {
        // SAFETY: as the caller promised.
        unsafe {
            match self {
                Self::Native(code) => frame.apply(key.signature, code, whole(receiver).cast()),
                Self::Chain(chain) => {
                    chain.run(receiver, key.signature, sent, frame)?;
                    release(chain, key.signature, frame);
                }
            }
        }
        Ok(())
    }
}

/// Sends the message in `frame`, and leaves its result there. Closures see `sent`, if there is one,
/// as its selector.
///
/// # Safety
/// `frame` has the key's types. Its arguments are consumed whatever happens.
#[inline]
pub(super) unsafe fn deliver(
    target: Target<'_>,
    key: &'static Key,
    sent: Option<Sel>,
    frame: Frame<'_>,
) -> Result<(), SendError> {
    // SAFETY: as the caller promised.
    unsafe {
        match target.isa.codes.get(key.address()) {
            Some(code) => Callee::Native(code).call(target.receiver, key, sent, frame),
            None => deliver_by_route(target, key, sent, frame),
        }
    }
}

/// As [`deliver`], where there is no cached code.
///
/// # Safety
/// As for [`deliver`].
#[inline(never)]
pub(super) unsafe fn deliver_by_route(
    target: Target<'_>,
    key: &'static Key,
    sent: Option<Sel>,
    frame: Frame<'_>,
) -> Result<(), SendError> {
    let route = target.isa.routes.get(key.address());
    // SAFETY: as the caller promised, and a route's chain and shortcut take the key's signature.
    unsafe {
        let Some(route) = route else { return deliver_first(target, key, sent, frame) };
        let unsent = Unsent::new(key.signature, frame);
        if let Some(chain) = route.chain.read() {
            return Callee::Chain(chain).call(target.receiver, key, sent, unsent.pass());
        }
        match route.shortcut() {
            Some((shortcut, code)) => shortcut.take(target, code, unsent.pass()),
            None => deliver_by_search(target, key, route.selector, sent, unsent.pass()),
        }
    }
}

/// Where this isa has not cached the key yet.
///
/// # Safety
/// As for [`deliver`].
#[cold]
unsafe fn deliver_first(
    target: Target<'_>,
    key: &'static Key,
    sent: Option<Sel>,
    frame: Frame<'_>,
) -> Result<(), SendError> {
    // SAFETY: as the caller promised, and the callee was found for this target and key.
    unsafe {
        let unsent = Unsent::new(key.signature, frame);
        let (target, selector) = (target.settled(), Sel::intern(key.name));
        match target.callee(key, || selector)? {
            Some(callee) => callee.call(target.receiver, key, sent, unsent.pass()),
            None => deliver_by_search(target, key, selector, sent, unsent.pass()),
        }
    }
}

/// Where the target has no method that takes the key as it is.
///
/// # Safety
/// As for [`deliver`].
#[inline(never)]
unsafe fn deliver_by_search(
    target: Target<'_>,
    key: &'static Key,
    selector: Sel,
    sent: Option<Sel>,
    frame: Frame<'_>,
) -> Result<(), SendError> {
    // SAFETY: as the caller promised. A result that borrows is not forwarded, so it can borrow only
    // from the target.
    unsafe {
        let unsent = Unsent::new(key.signature, frame);
        let mut search = Search::new(target, selector, key.signature.is_forwardable());
        let method = search.run()?;
        let (there, has_forwarded) = (search.here(), search.has_forwarded());
        if method.is_none() {
            Request::hand_over(there, selector, key, unsent)?;
        } else if has_forwarded && let Some(callee) = there.isa.cached(key) {
            callee.call(there.receiver, key, sent, unsent.pass())?;
        } else {
            Request::unpack(selector, key.signature, unsent.pass(), |request| {
                (request.sent, request.key) = (sent.unwrap_or(selector), Some(key));
                request.finish(&mut search, method)
            })?;
        }
        release(search, key.signature, frame);
    }
    Ok(())
}
