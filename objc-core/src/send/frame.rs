//! Messages in a [`Frame`]: those whose types the compiler knew, once they have left the fast path.
//! From here on, nothing is compiled for each signature.
#![allow(unsafe_code)]

use std::mem;

use super::argument::{Argument, ArgumentList};
use super::destination::Destination;
use super::error::{Cause, SendError};
use super::forward::{self, Routed, handler};
use crate::class::adapter::Adapter;
use crate::class::cache::Found;
use crate::types::abi::Frame;
use crate::types::selector::Sel;
use crate::types::signature::{Signature, TypedSel};
use crate::unwind::Unwinding;

/// Sends the message in `frame`, and leaves its result there. Closures see `sent_as` as its selector,
/// if that is given, as it is where an exchange has moved an inherited method.
///
/// # Safety
/// `frame` has the message's types, with a result that may borrow from the receiver. Its arguments
/// are consumed whatever happens.
#[inline(never)]
pub(super) unsafe fn deliver(
    destination: Destination<'_>,
    typed: &'static TypedSel,
    sent_as: Option<Sel>,
    frame: Frame<'_>,
) -> Result<(), SendError> {
    // SAFETY: the frame has this signature, and the caller gives its arguments up.
    let frame = unsafe { OwnedFrame::new(typed.signature, frame) };
    let selector = destination.selector_of(typed);
    let mut message = FrameMessage { typed, selector, sent_as: sent_as.unwrap_or(selector), frame };
    // SAFETY: the frame's result may borrow from this receiver.
    unsafe { forward::route(destination, &mut message) }?;
    message.frame.finish();
    Ok(())
}

struct FrameMessage<'f> {
    typed: &'static TypedSel,
    selector: Sel,
    sent_as: Sel,
    /// Has the signature of `typed`, and owns every argument until a method or handler is called.
    frame: OwnedFrame<'f>,
}

impl Routed for FrameMessage<'_> {
    #[inline(always)]
    fn selector(&self) -> Sel {
        self.selector
    }

    #[inline(always)]
    fn is_forwardable(&self) -> bool {
        self.typed.signature.is_forwardable()
    }

    #[inline(always)]
    unsafe fn call_method(&mut self, here: Destination<'_>, _: bool) -> Result<bool, SendError> {
        match here.look_up(self.typed, self.selector)? {
            Found::Callee(callee) => {
                let frame = self.frame.give_arguments(0);
                // SAFETY: the callee was found here for the frame's signature, and leaves a result if
                // it succeeds. A message whose result borrows is never forwarded.
                unsafe {
                    callee.call(
                        here.receiver(),
                        self.selector,
                        self.sent_as,
                        self.typed.signature,
                        frame,
                    )?;
                    self.frame.assume_result();
                }
                Ok(true)
            }
            // SAFETY: as above.
            Found::OtherTypes(method) => unsafe { self.call_adapted(here, method) },
            Found::Nothing => Ok(false),
        }
    }

    #[inline(always)]
    fn hand_to_handler(&mut self, here: Destination<'_>) -> Result<(), SendError> {
        assert!(self.is_forwardable(), "a result that borrows is never forwarded");
        let (signature, wanted) = (self.typed.signature, self.typed.signature.result());
        let frame = self.frame.give_arguments(0);
        // SAFETY: the frame has room for the result, which does not borrow. Its arguments move to the
        // invocation, which is dropped before the room is.
        unsafe {
            let mut room = Argument::vacant_at(wanted, frame.result);
            let mut invocation =
                handler::invocation_for(here.receiver(), self.selector, Some(wanted), &mut room);
            invocation.arguments.adopt(signature, frame);
            handler::run(here, &mut invocation, &raw mut room)?;
            drop(invocation);
            room.give_away();
            self.frame.assume_result();
        }
        Ok(())
    }
}

impl FrameMessage<'_> {
    /// Calls `method`, which has other types than the message.
    ///
    /// # Safety
    /// The result may borrow from the receiver.
    #[inline(never)]
    unsafe fn call_adapted(
        &mut self,
        here: Destination<'_>,
        method: &'static TypedSel,
    ) -> Result<bool, SendError> {
        let (selector, sent_as, declared) = (self.selector, self.sent_as, method.signature);
        let Found::Callee(callee) = here.look_up(method, selector)? else {
            // SAFETY: the same receiver. Another thread has just changed the method.
            return unsafe { self.call_method(here, false) };
        };
        let entry = here.table().slow_entries.get(self.typed.address());
        let planned = entry.and_then(|entry| entry.adapter_for(declared));
        // SAFETY: the callee was found here for the declared signature, and a plan in the message's
        // entry is from the message's signature.
        unsafe {
            self.frame.call_adapted(here, selector, declared, planned, |frame| {
                callee.call(here.receiver(), selector, sent_as, declared, frame)
            })?;
        }
        Ok(true)
    }
}

/// A frame, and which of its values must be dropped if the send ends early.
pub(super) struct OwnedFrame<'f> {
    signature: &'f Signature,
    frame: Frame<'f>,
    /// A bit for each argument that is still owned here.
    arguments: u64,
    has_result: bool,
}

impl<'f> OwnedFrame<'f> {
    /// # Safety
    /// `frame` has this signature. Its arguments are live, and nothing else owns them.
    #[inline(always)]
    pub(super) unsafe fn new(signature: &'f Signature, frame: Frame<'f>) -> Self {
        Self { signature, frame, arguments: u64::MAX, has_result: false }
    }

    /// # Safety
    /// `frame` has this signature, and holds a result that nothing else owns.
    #[inline(always)]
    pub(super) unsafe fn after_call(signature: &'f Signature, frame: Frame<'f>) -> Self {
        Self { signature, frame, arguments: 0, has_result: true }
    }

    /// Gives up the arguments, except those whose bits are in `kept`.
    #[inline(always)]
    fn give_arguments(&mut self, kept: u64) -> Frame<'f> {
        self.arguments &= kept;
        self.frame
    }

    /// # Safety
    /// A result has been written to the frame, and nothing else owns it.
    #[inline(always)]
    unsafe fn assume_result(&mut self) {
        self.has_result = true;
    }

    /// Has `callee` run with the `declared` signature, which is not the frame's. `planned` is the
    /// plan for that, if there is one already.
    ///
    /// # Safety
    /// The frame owns all its arguments. `callee` consumes those of a frame with the declared
    /// signature, and leaves a result there if it succeeds. That may borrow from the receiver.
    pub(super) unsafe fn call_adapted(
        &mut self,
        here: Destination<'_>,
        selector: Sel,
        declared: &'static Signature,
        planned: Option<&Adapter>,
        callee: impl FnOnce(Frame<'_>) -> Result<(), SendError>,
    ) -> Result<(), SendError> {
        let fail = |cause| SendError::new(here, selector, cause);
        let new_plan;
        let adapter = match planned {
            Some(adapter) => adapter,
            None => {
                let Some(adapter) = Adapter::between(self.signature, declared) else {
                    let mut arguments = ArgumentList::new();
                    // SAFETY: the arguments move to the list, which does not outlive the frame.
                    unsafe { arguments.adopt(self.signature, self.give_arguments(0)) };
                    return Err(fail(Cause::mismatch(
                        &arguments.0,
                        Some(self.signature.result()),
                        declared,
                    )));
                };
                new_plan = adapter;
                &new_plan
            }
        };
        // SAFETY: the plan is from the frame's signature, and the frame keeps the arguments that the
        // plan leaves with the sender.
        unsafe {
            let places = self.frame.arguments(self.signature);
            adapter.check_arguments(|index| places[index]).map_err(fail)?;
            adapter.call(self.give_arguments(adapter.left_with_sender), callee, fail)?;
            self.assume_result();
        }
        Ok(())
    }

    /// Drops the arguments that are left, and then leaves the result to the sender.
    #[inline(always)]
    pub(super) fn finish(mut self) {
        if self.arguments != 0 {
            self.drop_arguments();
        }
        mem::forget(self);
    }

    #[inline(never)]
    fn drop_arguments(&mut self) {
        let owned = mem::take(&mut self.arguments);
        // SAFETY: the frame has this signature.
        let places = unsafe { self.frame.arguments(self.signature) };
        let mut unwinding = Unwinding::default();
        for (index, (ty, &place)) in self.signature.parameters().iter().zip(places).enumerate() {
            if let Some(drop) = ty.drop.filter(|_| owned & (1 << index) != 0) {
                // SAFETY: the argument was owned here, and its bit has been cleared.
                unwinding.run(|| unsafe { drop(place) });
            }
        }
        unwinding.resume();
    }
}

impl Drop for OwnedFrame<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.arguments != 0 {
            self.drop_arguments();
        }
        if let Some(drop) = self.signature.result().drop.filter(|_| self.has_result) {
            // SAFETY: the frame holds a result of this type, which is owned here.
            unsafe { drop(self.frame.result) }
        }
    }
}
