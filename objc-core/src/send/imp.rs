//! Calling an [`Imp`] directly, with no look-up.
#![allow(unsafe_code)]

use super::chain::Call;
use super::destination::Destination;
use super::error::{Cause, SendError};
use super::fast::{Report, by_frame};
use super::frame::OwnedFrame;
use super::perform::OwnedArguments;
use super::request::Request;
use crate::class::imp::Imp;
use crate::object::header::Object;
use crate::types::selector::Sel;
use crate::types::signature::Signature;
use crate::value::argument::Argument;

impl Imp {
    /// Runs this body on `receiver`, as if `selector` had been sent. The types are checked as in
    /// [`Object::perform`].
    ///
    /// # Errors
    /// If the receiver is not of the class that the body needs, or the types do not match.
    #[doc(alias = "method_invoke")]
    pub fn call<R: 'static>(
        &self,
        receiver: &Object,
        selector: Sel,
        arguments: impl OwnedArguments,
    ) -> Result<R, SendError> {
        let call = self.call_on(receiver, selector)?;
        let sent = signature_of::<_, R>(&arguments);
        if sent == self.signature {
            // SAFETY: the arguments and the result have the call's types.
            return unsafe { call.invoke::<Report, _, R>(arguments) };
        }
        // SAFETY: the frame has the signature `sent`, whose result does not borrow. The call takes a
        // frame with the imp's signature.
        unsafe {
            by_frame::<Report, _, R>(arguments, |frame| {
                let mut frame = OwnedFrame::new(sent, frame);
                let here = Destination::of(receiver);
                if self.signature.converts(sent.parameters().len()) {
                    frame.call_untyped(here, selector, self.signature, |frame| call.run(frame))?;
                } else {
                    let adapter = frame.plan(here, selector, self.signature)?;
                    frame.call_adapted(here, selector, &adapter, |frame| call.run(frame))?;
                }
                frame.release();
                Ok(())
            })
        }
    }

    /// As [`call`](Self::call), with arguments and a result as in [`Object::perform_with`].
    ///
    /// # Errors
    /// As [`call`](Self::call).
    pub fn call_with<'a>(
        &self,
        receiver: &'a Object,
        selector: Sel,
        arguments: &mut [Argument<'_>],
    ) -> Result<Argument<'a>, SendError> {
        let call = self.call_on(receiver, selector)?;
        let mut result = Argument::vacant(self.signature.result());
        let mut request = Request::new(selector, arguments, &mut result, None);
        // SAFETY: the call takes a frame with the imp's signature.
        unsafe {
            request.call_borrowing(Destination::of(receiver), self.signature, |frame| {
                call.run(frame)
            })?;
        }
        Ok(result)
    }

    #[inline]
    fn call_on<'a>(&'a self, receiver: &'a Object, selector: Sel) -> Result<Call<'a>, SendError> {
        let destination = Destination::of(receiver);
        let (class, _) = destination.ready(selector)?;
        if !self.needs.are_met_by(class) {
            return Err(SendError::new(destination, selector, Cause::WrongReceiver(self.needs)));
        }
        // SAFETY: an imp's nodes take its signature, and any receiver that meets its needs.
        Ok(unsafe { Call::of_body(&self.node, receiver, selector, self.signature) })
    }
}

#[inline(always)]
fn signature_of<A: OwnedArguments, R: 'static>(_: &A) -> &'static Signature {
    Signature::owned::<A, R>()
}
