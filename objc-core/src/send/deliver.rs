//! Every send that has no cached code: by frame, and so compiled once for all signatures.
#![allow(unsafe_code)]

use std::{mem, ptr};

use super::adapt::{self, Wanted};
use super::argument::Argument;
use super::cache::Callee;
use super::error::{Cause, SendError};
use super::fast::Target;
use super::miss;
use crate::class::Class;
use crate::class::isa::Mode;
use crate::limits::MAX_HOPS;
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::object::id::Id;
use crate::sync::gate::Passage;
use crate::types::abi::Frame;
use crate::types::selector::Sel;
use crate::types::signature::{Key, Signature};

/// A message whose arguments are known one by one.
pub(super) struct Request<'r, 'a> {
    pub(super) selector: Sel,
    /// What a closure sees as the selector. Differs from `selector` after an exchange.
    pub(super) sent: Sel,
    pub(super) arguments: &'r mut [Argument<'a>],
    pub(super) wanted: Wanted,
    /// The sender's signature, if the arguments are still those of a compiled send.
    pub(super) signature: Option<&'static Signature>,
}

impl Callee {
    /// # Safety
    /// The callee was found for `key` in an isa that suits `receiver`, and `frame` has the key's
    /// signature.
    #[inline]
    pub(super) unsafe fn call(
        &self,
        receiver: &Object,
        key: &Key,
        sent: Option<Sel>,
        frame: Frame<'_>,
    ) -> Result<(), SendError> {
        // SAFETY: as the caller promised.
        unsafe {
            match self {
                Self::Native(code) => (key.signature.apply)(*code, whole(receiver).cast(), frame),
                Self::Chain(chain) => {
                    return chain
                        .as_ref()
                        .expect("a callee has a chain")
                        .run(receiver, sent, frame);
                }
            }
        }
        Ok(())
    }
}

impl Target<'_> {
    /// The class to look in, once it is ready for messages.
    #[inline]
    pub(super) fn ready(self, selector: Sel) -> Result<(Class, Passage), SendError> {
        let cause = match self.isa.class() {
            None => Cause::Detached,
            Some(_) if self.isa.mode == Mode::Zombie => Cause::Deallocated,
            Some(class) => match class.initialize() {
                Ok(passage) => return Ok((class, passage)),
                Err(error) => Cause::Class(error),
            },
        };
        Err(SendError::new(self, selector, cause))
    }

    /// What to call for `key`, if a method takes its signature as it is.
    #[inline]
    pub(super) fn find(
        self,
        key: &'static Key,
        selector: Sel,
    ) -> Result<Option<Callee>, SendError> {
        if let Some(callee) = self.isa.cached(key) {
            return Ok(Some(callee));
        }
        let (class, passage) = self.ready(selector)?;
        Ok(self.isa.fill(class, passage, key, selector))
    }
}

/// Sends the message in `frame`, and leaves its result there.
///
/// # Safety
/// `frame` has the key's signature. Its arguments are consumed whatever happens.
#[inline]
pub(super) unsafe fn deliver(
    target: Target<'_>,
    key: &'static Key,
    sent: Option<Sel>,
    frame: Frame<'_>,
) -> Result<(), SendError> {
    // SAFETY: as the caller promised.
    unsafe {
        match target.isa.cached(key) {
            Some(callee) => callee.call(target.receiver, key, sent, frame),
            None => deliver_uncached(target, key, sent, frame),
        }
    }
}

/// # Safety
/// As for [`deliver`].
#[inline(never)]
unsafe fn deliver_uncached(
    target: Target<'_>,
    key: &'static Key,
    sent: Option<Sel>,
    frame: Frame<'_>,
) -> Result<(), SendError> {
    // SAFETY: the caller hands over the arguments, which outlive this call.
    let mut arguments = unsafe { Argument::list(key.signature, frame) };
    let selector = match target.isa.routes.get(key.address()) {
        Some(route) => route.selector,
        None => {
            let selector = Sel::intern(key.name);
            if let Some(callee) = target.find(key, selector)? {
                arguments.iter_mut().for_each(Argument::give_away);
                // SAFETY: the callee was found for this target and key.
                return unsafe { callee.call(target.receiver, key, sent, frame) };
            }
            selector
        }
    };
    let mut request = Request {
        selector,
        sent: sent.unwrap_or(selector),
        arguments: &mut arguments,
        // SAFETY: the frame has room for the key's result, and outlives this call.
        wanted: unsafe { Wanted::in_place(key.signature.result(), frame.result) },
        signature: Some(key.signature),
    };
    let result = request.dispatch(target)?;
    // SAFETY: `dispatch` returns a value of the wanted type.
    unsafe { result.move_to(frame.result) };
    Ok(())
}

impl Request<'_, '_> {
    /// A full send: the method, else the resolver, else forwarding.
    ///
    /// The result has the wanted type, if there is one, and borrows from nothing but the receiver.
    pub(super) fn dispatch<'t>(&mut self, first: Target<'t>) -> Result<Argument<'t>, SendError> {
        let mut next: Option<Id<Object>> = None;
        for _ in 0..=MAX_HOPS {
            let target = next.as_deref().map_or(first, Target::of);
            // SAFETY: the result may borrow only on the first turn, when the target is `first`.
            if let Some(result) = unsafe { self.call_method(target)? } {
                return Ok(result);
            }
            if self.wanted.borrows() || self.signature.is_some_and(Signature::is_linked) {
                return Err(SendError::new(target, self.selector, Cause::Unforwardable));
            }
            self.wanted.forbid_borrowing();
            match miss::forwarding_target(target.receiver, self.selector) {
                Some(other) if !ptr::eq(&*other, target.receiver) => next = Some(other),
                _ => return miss::forward_invocation(target, self),
            }
        }
        Err(SendError::new(first, self.selector, Cause::TooManyHops))
    }

    /// As [`dispatch`](Self::dispatch), refusing a result that borrows.
    #[inline]
    pub(super) fn dispatch_owned(
        &mut self,
        target: Target<'_>,
    ) -> Result<Argument<'static>, SendError> {
        self.wanted.forbid_borrowing();
        let result = self.dispatch(target);
        // SAFETY: the result's type has no lifetime but `'static`.
        unsafe {
            mem::transmute::<Result<Argument<'_>, _>, Result<Argument<'static>, SendError>>(result)
        }
    }

    /// Calls the target's method, if it has one or its resolver adds one.
    ///
    /// # Safety
    /// If `self.wanted` lets the result borrow, the receiver lives for `'t`.
    #[inline]
    unsafe fn call_method<'t>(
        &mut self,
        target: Target<'_>,
    ) -> Result<Option<Argument<'t>>, SendError> {
        target.ready(self.selector)?;
        loop {
            let Some(key) = target.isa.resolve(self.selector) else { return Ok(None) };
            // `None` means that another thread has just changed the method.
            if let Some(callee) = target.find(key, self.selector)? {
                let sent = self.sent;
                // SAFETY: the callee was found for this target and key, and the caller vouches
                // for `'t`.
                return unsafe {
                    adapt::call(self, target, key.signature, |frame| {
                        callee.call(target.receiver, key, Some(sent), frame)
                    })
                }
                .map(Some);
            }
        }
    }
}
