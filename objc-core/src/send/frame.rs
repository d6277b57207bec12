//! Messages in a [`Frame`]: those whose types the compiler knew, once they have left the fast path.
//! From here on, nothing is compiled for each signature.
#![allow(unsafe_code)]

use super::chain::Sent;
use super::destination::Destination;
use super::error::{Cause, SendError};
use super::forward::{self, Routed, handler};
use super::untyped::call_untyped;
use crate::class::adapter::Adapter;
use crate::class::cache::{Found, SlowEntry};
use crate::object::heap::whole;
use crate::types::abi::{Code, Frame};
use crate::types::selector::Sel;
use crate::types::signature::{Signature, TypedSel};
use crate::unwind::Unwinding;
use crate::value::argument::{Argument, ArgumentList};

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
    let selector = destination.selector_of(typed);
    let mut message = FrameMessage {
        sent: Sent { typed, selector, sent_as: sent_as.unwrap_or(selector) },
        // SAFETY: the frame has this signature, and the caller gives its arguments up.
        frame: unsafe { OwnedFrame::new(typed.signature, frame) },
    };
    // SAFETY: the frame's result may borrow from this receiver.
    unsafe { forward::route(destination, &mut message) }?;
    message.frame.release();
    Ok(())
}

/// The end of [`deliver`], where `entry` has already given the method's `code` and the plan for it.
///
/// # Safety
/// As for [`deliver`]. `entry` is the destination's for the message, and `code` its adapted code.
#[inline(never)]
pub(super) unsafe fn deliver_adapted(
    destination: Destination<'_>,
    typed: &'static TypedSel,
    entry: &SlowEntry,
    code: Code,
    frame: Frame<'_>,
) -> Result<(), SendError> {
    let adapter = entry.adapter.get().expect("adapted code has a plan");
    // SAFETY: the frame has the signature that was planned for, and the code takes the receiver and
    // the declared one.
    unsafe {
        let mut frame = OwnedFrame::new(typed.signature, frame);
        frame.call_adapted(destination, entry.selector, adapter, |frame| {
            frame.apply(adapter.declared, code, whole(destination.receiver()).cast());
            Ok(())
        })?;
        frame.release();
    }
    Ok(())
}

struct FrameMessage<'f> {
    sent: Sent,
    /// Has the signature that was sent, and owns every argument until a method or handler is called.
    frame: OwnedFrame<'f>,
}

impl Routed for FrameMessage<'_> {
    #[inline(always)]
    fn selector(&self) -> Sel {
        self.sent.selector
    }

    #[inline(always)]
    fn is_forwardable(&self) -> bool {
        self.sent.typed.signature.is_forwardable()
    }

    #[inline(always)]
    unsafe fn call_method(&mut self, here: Destination<'_>, _: bool) -> Result<bool, SendError> {
        match here.look_up(self.sent.typed, self.sent.selector)? {
            Found::Callee(callee) => {
                let frame = self.frame.give_arguments(0);
                // SAFETY: the callee was found here for the frame's signature, and leaves a result if
                // it succeeds. A message whose result borrows is never forwarded.
                unsafe {
                    callee.call(here, &self.sent, frame)?;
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
    unsafe fn hand_to_handler(&mut self, here: Destination<'_>) -> Result<(), SendError> {
        let (signature, wanted) = (self.sent.typed.signature, self.sent.typed.signature.result());
        let frame = self.frame.give_arguments(0);
        // SAFETY: the frame has room for the result, which does not borrow. Its arguments move to the
        // invocation, which is dropped before the room is.
        unsafe {
            let mut room = Argument::vacant_at(wanted, frame.result);
            {
                let (receiver, selector) = (here.receiver(), self.sent.selector);
                let mut invocation =
                    handler::invocation_for(receiver, selector, Some(wanted), &mut room);
                invocation.arguments.adopt(signature, frame);
                handler::run(here, &mut invocation, &raw mut room)?;
            }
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
        let selector = self.sent.selector;
        let Found::Callee(callee) = here.look_up(method, selector)? else {
            // SAFETY: the same receiver. Another thread has just changed the method.
            return unsafe { self.call_method(here, false) };
        };
        let sent = Sent { typed: method, ..self.sent };
        // SAFETY: the callee was found here for the method's signature, which the frames below have.
        let call = |frame: Frame<'_>| unsafe { callee.call(here, &sent, frame) };
        if method.signature.converts(self.sent.typed.signature.parameters().len()) {
            // SAFETY: the method is untyped, and takes this many arguments.
            unsafe { self.frame.call_untyped(here, selector, method.signature, call) }?;
            return Ok(true);
        }
        let entry = here.table().slow_entries.get(self.sent.typed.address());
        let new_plan;
        let adapter = match entry.and_then(|entry| entry.adapter_for(method.signature)) {
            Some(adapter) => adapter,
            None => {
                new_plan = self.frame.plan(here, selector, method.signature)?;
                &new_plan
            }
        };
        // SAFETY: the plan is from the frame's signature to the method's.
        unsafe { self.frame.call_adapted(here, selector, adapter, call) }?;
        Ok(true)
    }
}

/// A frame, and which of its values must be dropped if the send ends early.
pub(super) struct OwnedFrame<'f> {
    signature: &'f Signature,
    frame: Frame<'f>,
    /// A bit for each value that is owned here: the arguments by index, and [`RESULT`].
    owned: u64,
}

const RESULT: u64 = 1 << 63;
const ARGUMENTS: u64 = !RESULT;

impl<'f> OwnedFrame<'f> {
    /// # Safety
    /// `frame` has this signature. Its arguments are live, and nothing else owns them.
    #[inline(always)]
    pub(super) unsafe fn new(signature: &'f Signature, frame: Frame<'f>) -> Self {
        Self { signature, frame, owned: ARGUMENTS }
    }

    /// # Safety
    /// `frame` has this signature, and holds a result that nothing else owns.
    #[inline(always)]
    pub(super) unsafe fn after_call(signature: &'f Signature, frame: Frame<'f>) -> Self {
        Self { signature, frame, owned: RESULT }
    }

    /// Gives up the arguments, except those whose bits are in `kept`.
    #[inline(always)]
    fn give_arguments(&mut self, kept: u64) -> Frame<'f> {
        self.owned &= kept;
        self.frame
    }

    /// # Safety
    /// A result has been written to the frame, and nothing else owns it.
    #[inline(always)]
    unsafe fn assume_result(&mut self) {
        self.owned |= RESULT;
    }

    /// The plan for a method that is `declared`. If there is none, the arguments are dropped.
    pub(super) fn plan(
        &mut self,
        here: Destination<'_>,
        selector: Sel,
        declared: &'static Signature,
    ) -> Result<Adapter, SendError> {
        assert_eq!(self.owned, ARGUMENTS, "nothing has been called yet");
        Adapter::between(self.signature, declared).ok_or_else(|| {
            let mut arguments = ArgumentList::new();
            // SAFETY: the arguments move to the list, which does not outlive the frame.
            unsafe { arguments.adopt(self.signature, self.give_arguments(0)) };
            let cause = Cause::mismatch(&arguments.0, Some(self.signature.result()), declared);
            SendError::new(here, selector, cause)
        })
    }

    /// Has `callee` run with the signature that `adapter` leads to.
    ///
    /// # Safety
    /// The frame owns all its arguments, and the plan is from its signature. `callee` consumes the
    /// arguments of a frame with the declared signature, and leaves a result there if it succeeds.
    #[inline(always)]
    pub(super) unsafe fn call_adapted(
        &mut self,
        here: Destination<'_>,
        selector: Sel,
        adapter: &Adapter,
        callee: impl FnOnce(Frame<'_>) -> Result<(), SendError>,
    ) -> Result<(), SendError> {
        let fail = |cause| SendError::new(here, selector, cause);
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

    /// Has `callee` run with the arguments as values, and converts its result.
    ///
    /// # Safety
    /// The frame owns all its arguments. The rest is as for [`call_untyped`].
    pub(super) unsafe fn call_untyped(
        &mut self,
        here: Destination<'_>,
        selector: Sel,
        declared: &Signature,
        callee: impl FnOnce(Frame<'_>) -> Result<(), SendError>,
    ) -> Result<(), SendError> {
        let fail = |cause| SendError::new(here, selector, cause);
        let mut arguments = ArgumentList::new();
        // SAFETY: the arguments move to the list, which does not outlive the frame. The room is the
        // frame's, and on success holds a result, which moves from the room's care to the frame's.
        unsafe {
            arguments.adopt(self.signature, self.give_arguments(0));
            let mut room = Argument::vacant_at(self.signature.result(), self.frame.result);
            call_untyped(declared, &arguments.0, &mut room, callee, fail)?;
            room.give_away();
            self.assume_result();
        }
        Ok(())
    }

    /// Drops the arguments that are left, and then leaves the result to the sender.
    #[inline(always)]
    pub(super) fn release(&mut self) {
        if self.owned & ARGUMENTS != 0 {
            self.drop_arguments();
        }
        self.owned = 0;
    }

    #[inline(never)]
    fn drop_arguments(&mut self) {
        let owned = self.owned;
        self.owned &= RESULT;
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
        if self.owned & ARGUMENTS != 0 {
            self.drop_arguments();
        }
        if let Some(drop) = self.signature.result().drop.filter(|_| self.owned & RESULT != 0) {
            // SAFETY: the frame holds a result of this type, which is owned here.
            unsafe { drop(self.frame.result) }
        }
    }
}
