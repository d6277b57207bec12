//! [`Request`]: a message whose arguments are known one by one, and so can be adapted or handed on.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::{ptr, slice};

use super::adapt::{check_object, could_become};
use super::argument::{Argument, ArgumentList, Unsent, handle_bits};
use super::cache::Callee;
use super::error::{Cause, SendError};
use super::fast::Target;
use super::invocation::Invocation;
use super::miss::{Nested, Search};
use crate::limits::MAX_ARGUMENTS;
use crate::object::header::Object;
use crate::types::abi::Frame;
use crate::types::selector::Sel;
use crate::types::signature::{Key, Signature};
use crate::types::ty::Type;

// In this order, because copying `wanted` and `key` as one wide word stalls the processor.
#[repr(C)]
pub(super) struct Request<'r, 'a, 't> {
    pub(super) selector: Sel,
    /// What a closure sees as the selector. Differs from `selector` after an exchange.
    pub(super) sent: Sel,
    pub(super) arguments: &'r mut [Argument<'a>],
    /// Vacant until the request succeeds, and then of the wanted type.
    result: &'r mut Argument<'t>,
    /// `None` for whatever the method returns.
    pub(super) wanted: Option<&'static Type>,
    pub(super) may_borrow: bool,
    /// Set only while the selector, the arguments' types and any `wanted` are those of this key.
    pub(super) key: Option<&'static Key>,
}

impl<'r, 'a, 't> Request<'r, 'a, 't> {
    /// A request for whatever the method returns.
    #[inline]
    pub(super) fn new(
        selector: Sel,
        arguments: &'r mut [Argument<'a>],
        result: &'r mut Argument<'t>,
    ) -> Self {
        Self {
            selector,
            sent: selector,
            arguments,
            result,
            wanted: None,
            may_borrow: true,
            key: None,
        }
    }

    /// Has `send` deal with the message in `frame`, and leaves its result there.
    ///
    /// # Safety
    /// `frame` has this signature, and its arguments are ours. If `send` succeeds, so has the request.
    #[inline]
    pub(super) unsafe fn unpack(
        selector: Sel,
        signature: &Signature,
        frame: Frame<'_>,
        send: impl FnOnce(&mut Request<'_, '_, 't>) -> Result<(), SendError>,
    ) -> Result<(), SendError> {
        let mut arguments = ArgumentList::new();
        // SAFETY: the caller hands over the arguments, and room for the result.
        let mut result = unsafe {
            arguments.adopt(signature, frame);
            Argument::vacant_at(signature.result(), frame.result)
        };
        let mut request = Request::new(selector, &mut arguments.0, &mut result);
        request.wanted = Some(signature.result());
        send(&mut request)?;
        // Dropping what is left may panic, so only then hand over the result, which is in the frame.
        arguments.0.iter_mut().for_each(Argument::clear);
        result.give_away();
        Ok(())
    }

    /// Hands the message in a frame to the receiver's `forward_invocation`.
    ///
    /// # Safety
    /// The frame has the types of `key`, whose result does not borrow.
    #[inline]
    pub(super) unsafe fn hand_over(
        target: Target<'_>,
        selector: Sel,
        key: &'static Key,
        unsent: Unsent<'_>,
    ) -> Result<(), SendError> {
        // SAFETY: the frame has room for the result.
        let mut result = unsafe { Argument::vacant_at(key.signature.result(), unsent.result()) };
        let mut request = Request::new(selector, &mut [], &mut result);
        (request.wanted, request.key) = (Some(key.signature.result()), Some(key));
        request.hand_to_handler(target, Some(unsent))?;
        result.give_away();
        Ok(())
    }

    /// A full send: the method, else the resolver, else forwarding.
    #[inline]
    pub(super) fn dispatch(&mut self, target: Target<'t>) -> Result<(), SendError> {
        // SAFETY: the receiver lives for `'t`.
        unsafe { self.dispatch_unchecked(target) }
    }

    /// As [`dispatch`](Self::dispatch), refusing a result that borrows.
    #[inline]
    pub(super) fn dispatch_owned(&mut self, target: Target<'_>) -> Result<(), SendError> {
        self.may_borrow = false;
        // SAFETY: the result may not borrow.
        unsafe { self.call_cached(target).unwrap_or_else(|| self.dispatch_unchecked(target)) }
    }

    /// # Safety
    /// If the result may borrow, the receiver lives for `'t`.
    #[inline]
    unsafe fn dispatch_unchecked(&mut self, target: Target<'_>) -> Result<(), SendError> {
        let method = target.isa.responders.first(self.selector.address()).and_then(|it| it.value);
        // SAFETY: as the caller promised, and cached code takes its key's signature.
        unsafe {
            match method.and_then(|key| Some((key, target.probe(key)?))) {
                Some((key, code)) => self.call_adapted(target, key.signature, |frame| {
                    Callee::Native(code).call(target.receiver, key, None, frame)
                }),
                None => self.dispatch_by_search(target),
            }
        }
    }

    /// # Safety
    /// As for [`dispatch_unchecked`](Self::dispatch_unchecked).
    #[inline(never)]
    unsafe fn dispatch_by_search(&mut self, target: Target<'_>) -> Result<(), SendError> {
        // Only a frame has a wanted type that borrows, or a key that is linked.
        let mut search = Search::new(target, self.selector, true);
        let method = search.run()?;
        // SAFETY: as the caller promised.
        unsafe { self.finish(&mut search, method) }
    }

    /// Sends the message to where `search` has ended, with `method` as its outcome.
    ///
    /// # Safety
    /// If the result may borrow, the search's first receiver lives for `'t`.
    #[inline]
    pub(super) unsafe fn finish(
        &mut self,
        search: &mut Search<'_>,
        mut method: Option<&'static Key>,
    ) -> Result<(), SendError> {
        loop {
            let target = search.here();
            let Some(key) = method else { return self.hand_to_handler(target, None) };
            self.may_borrow &= !search.has_forwarded();
            let (selector, sent) = (self.selector, Some(self.sent));
            if search.has_forwarded()
                // SAFETY: a forwarded result does not borrow.
                && let Some(outcome) = unsafe { self.call_cached(target) }
            {
                return outcome;
            }
            let Some(callee) = target.callee(key, || selector)? else {
                // `initialize`, or another thread, has just changed the method.
                method = search.run()?;
                continue;
            };
            // SAFETY: the callee was found for this target and key, and the caller vouches for `'t`.
            return unsafe {
                self.call_adapted(target, key.signature, |frame| {
                    callee.call(target.receiver, key, sent, frame)
                })
            };
        }
    }

    /// Calls what the target has cached for the sender's own key, which needs no checks.
    ///
    /// # Safety
    /// The wanted type does not borrow.
    #[inline(always)]
    unsafe fn call_cached(&mut self, target: Target<'_>) -> Option<Result<(), SendError>> {
        let key = self.key.filter(|_| self.arguments.iter().all(Argument::is_live))?;
        let Some(callee) = target.isa.cached(key) else {
            // For next time; this send finds the same method, or the same error, by selector.
            target.learn(key);
            return None;
        };
        let mut layout = Layout::new();
        self.result.make_room(key.signature.result());
        for (pointer, argument) in layout.pointers.iter_mut().zip(&mut *self.arguments) {
            pointer.write(argument.pass());
        }
        // SAFETY: the request has the key's types, the callee was found for them, and it leaves a
        // result if it succeeds.
        Some(unsafe {
            let frame = layout.frame(key.signature, self.result);
            callee
                .call(target.receiver, key, Some(self.sent), frame)
                .map(|()| self.result.assume_filled())
        })
    }

    /// Checks the request against `declared`, and has `callee` run with a frame of that signature.
    ///
    /// # Safety
    /// `callee` takes that signature, consumes the frame's arguments, and fills in its result if it
    /// succeeds. If the result may borrow, the receiver lives for `'t`.
    #[inline]
    pub(super) unsafe fn call_adapted(
        &mut self,
        target: Target<'_>,
        declared: &'static Signature,
        callee: impl FnOnce(Frame<'_>) -> Result<(), SendError>,
    ) -> Result<(), SendError> {
        let substituted = self.check(target, declared)?;
        let mut layout = Layout::new();
        let places = layout.pointers.iter_mut().zip(&mut layout.substitutes);
        for (index, ((pointer, substitute), argument)) in
            places.zip(&mut *self.arguments).enumerate()
        {
            pointer.write(if substituted & (1 << index) == 0 {
                argument.pass()
            } else {
                // SAFETY: `check` found a handle here, which keeps its object alive for the call.
                let object =
                    unsafe { argument.as_mut_ptr().cast::<*const Object>().read().as_ref() };
                ptr::from_mut(
                    substitute.write(handle_bits(object, !declared.parameters()[index].borrows())),
                )
                .cast()
            });
        }

        // SAFETY: every pointer of the signature has been written, the callee leaves a result if it
        // succeeds, and that borrows from nothing but the receiver.
        unsafe {
            let Some(wanted) = self.wanted.filter(|&wanted| wanted != declared.result()) else {
                self.result.make_room(declared.result());
                callee(layout.frame(declared, self.result))?;
                self.result.assume_filled();
                return Ok(());
            };
            let mut found = Argument::vacant(declared.result());
            callee(layout.frame(declared, &mut found))?;
            found.assume_filled();
            convert(&found, wanted, self.result)
                .map_err(|cause| SendError::new(target, self.selector, cause))
        }
    }

    /// Hands the request, whose wanted type does not borrow, to the receiver's `forward_invocation`.
    /// Arguments that are still in a frame go there straight from `unsent`.
    #[inline(always)]
    fn hand_to_handler(
        &mut self,
        target: Target<'_>,
        unsent: Option<Unsent<'_>>,
    ) -> Result<(), SendError> {
        let Request { selector, wanted, key, .. } = *self;
        let fail = |cause| SendError::new(target, selector, cause);
        let _nested = Nested::enter().ok_or_else(|| fail(Cause::TooManyHops))?;

        // With the wanted type, nothing that follows can free or reuse the room.
        self.result.make_room(wanted.unwrap_or(Type::of::<()>()));
        // The handler's result goes straight to the sender's room, which is left alone meanwhile.
        let room = self.result.as_mut_ptr();
        // SAFETY: as above, and the invocation does not outlive this call.
        let room = unsafe { Argument::vacant_at(self.result.ty(), room) };
        let mut invocation = Invocation::forwarded(target.receiver, selector, room, wanted, key);
        // SAFETY: the invocation does not outlive this call, and until its handler returns the arguments
        // are left alone.
        unsafe {
            match unsent {
                Some(unsent) => unsent.add_to(&mut invocation.arguments),
                None => invocation.arguments.take_over(self.arguments),
            }
        }
        Target::of(target.receiver).forward_invocation(&mut invocation);

        for (ours, theirs) in self.arguments.iter_mut().zip(&mut invocation.arguments.0) {
            ours.take_back(theirs);
        }
        let found = &mut invocation.result;
        match (invocation.error.take(), wanted) {
            (Some(error), _) => return Err(error),
            (None, Some(wanted)) if !found.is_live() && !wanted.is::<()>() => {
                return Err(fail(Cause::NoResult { wanted }));
            }
            (None, _) if !found.is_live() => self.result.put(()),
            (None, Some(wanted)) if wanted != found.ty() => {
                // SAFETY: an invocation's result does not borrow.
                unsafe { convert(found, wanted, self.result) }.map_err(fail)?
            }
            // SAFETY: as above, and it is live and the request's is vacant.
            (None, _) => unsafe { self.result.fill_from(found) },
        }
        Ok(())
    }
}

/// Makes `result`, which is vacant, a `wanted` from `found`, which has another type.
///
/// # Safety
/// Whatever `found` borrows lasts for as long as `result` may.
unsafe fn convert(
    found: &Argument<'_>,
    wanted: &'static Type,
    result: &mut Argument<'_>,
) -> Result<(), Cause> {
    if wanted.is::<()>() {
        result.put(());
        return Ok(());
    }
    let handle = wanted.handle().filter(|_| could_become(found.ty(), wanted));
    let (handle, object) =
        handle.zip(found.object()).ok_or(Cause::WrongResult { wanted, found: found.ty() })?;
    check_object(object, wanted, handle, None)?;
    result.make_room(wanted);
    // SAFETY: the object was just checked. If the wanted type borrows, so does `found`.
    unsafe { result.fill(handle_bits(object, handle.owned)) };
    Ok(())
}

/// A frame in the making.
struct Layout {
    pointers: [MaybeUninit<*mut u8>; MAX_ARGUMENTS],
    /// The handles that stand in for arguments of another handle type.
    substitutes: [MaybeUninit<*const Object>; MAX_ARGUMENTS],
}

impl Layout {
    #[inline]
    fn new() -> Self {
        Self {
            pointers: [const { MaybeUninit::uninit() }; _],
            substitutes: [const { MaybeUninit::uninit() }; _],
        }
    }

    /// # Safety
    /// A pointer has been written for each parameter.
    #[inline]
    unsafe fn frame(&self, signature: &Signature, result: &mut Argument<'_>) -> Frame<'_> {
        let count = signature.parameters().len();
        // SAFETY: as the caller promised.
        let arguments = unsafe { slice::from_raw_parts(self.pointers.as_ptr().cast(), count) };
        Frame::new(arguments, result.as_mut_ptr())
    }
}
