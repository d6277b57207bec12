//! Sends whose selector, or whose body, is known only at run time.
#![allow(unsafe_code)]

use super::argument::{Argument, ArgumentList};
use super::deliver::Request;
use super::error::{Cause, SendError};
use super::fast::{Report, Target};
use crate::class::Class;
use crate::class::imp::Imp;
use crate::class::isa::Responder;
use crate::object::header::Object;
use crate::types::abi::{Arguments, Frame, Kinds};
use crate::types::selector::Sel;
use crate::types::signature::Signature;
use crate::types::ty::Type;
use crate::value::Value;

/// A tuple of arguments that borrow nothing, or only for `'static`, as string literals do.
///
/// To pass shorter borrows with a run-time selector, write `try_msg_send![object, (selector): a, b]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of message arguments",
    note = "write the arguments as a tuple: `()`, `(a,)` or `(a, b)`"
)]
pub trait OwnedArguments: Arguments<Owned: Kinds> + 'static {}

#[diagnostic::do_not_recommend]
impl<A: Arguments<Owned: Kinds> + 'static> OwnedArguments for A {}

impl Object {
    /// Sends a message whose selector is known only at run time. It is a full send, with
    /// resolution and forwarding, and its types are checked as in an untyped
    /// [`msg_send!`](crate::msg_send).
    ///
    /// ```
    /// use objc_core::prelude::*;
    ///
    /// let object = Id::new(Object::new());
    /// let answer: bool = object.perform(Sel::new("responds_to:"), (sel!(description),))?;
    /// assert!(answer);
    /// # Ok::<(), SendError>(())
    /// ```
    ///
    /// # Errors
    /// If the message is not delivered.
    #[doc(alias = "performSelector")]
    #[inline]
    pub fn perform<R: 'static>(
        &self,
        selector: Sel,
        arguments: impl OwnedArguments,
    ) -> Result<R, SendError> {
        let (target, key) = (Target::of(self), selector.key(signature_of::<_, R>(&arguments)));
        // SAFETY: the key was made from these types.
        unsafe { target.send::<Report, _, R>(key, arguments) }
    }

    /// Sends a message whose arguments are known only at run time too, and returns whatever the
    /// method returns. Owned arguments that are not `Copy` are used up.
    ///
    /// # Errors
    /// If the message is not delivered.
    #[inline]
    pub fn perform_with(
        &self,
        selector: Sel,
        arguments: &mut [Argument<'_>],
    ) -> Result<Argument<'_>, SendError> {
        let mut result = Argument::vacant(Type::of::<()>());
        Request::new(selector, arguments, &mut result).dispatch(Target::of(self))?;
        Ok(result)
    }

    /// As [`perform_with`](Self::perform_with), with the result as a [`Value`]. `E` is
    /// [`SendError`], or the caller's own error type, which saves moving the value.
    ///
    /// # Errors
    /// If the message is not delivered.
    #[inline]
    pub fn perform_for_value<E: From<SendError>>(
        &self,
        selector: Sel,
        arguments: &mut [Argument<'_>],
    ) -> Result<Value, E> {
        let known = self.isa().responder(selector).key();
        let mut result =
            Argument::vacant(known.map_or(Type::of::<()>(), |key| key.signature.result()));
        Request::new(selector, arguments, &mut result).dispatch(Target::of(self))?;
        Ok(result.to_value())
    }
}

#[inline(always)]
fn signature_of<A: OwnedArguments, R: 'static>(_: &A) -> &'static Signature {
    Signature::owned::<A, R>()
}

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
        let signature = signature_of::<_, R>(&arguments);
        // SAFETY: the frame is laid out for `signature`, and the result has the wanted type.
        unsafe {
            Frame::scope(arguments, |frame| {
                let mut arguments = ArgumentList::new();
                arguments.adopt(signature, frame);
                let mut result = Argument::vacant_at(signature.result(), frame.result);
                let mut request = Request::new(selector, &mut arguments.0, &mut result);
                request.wanted = Some(signature.result());
                self.serve(receiver, &mut request)?;
                result.give_away();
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
        let mut result = Argument::vacant(self.signature.result());
        self.serve(receiver, &mut Request::new(selector, arguments, &mut result))?;
        Ok(result)
    }

    fn serve<'a>(
        &self,
        receiver: &'a Object,
        request: &mut Request<'_, '_, 'a>,
    ) -> Result<(), SendError> {
        let (target, selector) = (Target::of(receiver), request.selector);
        let (class, _) = target.ready(selector)?;
        if !self.needs.are_met_by(class) {
            return Err(SendError::new(target, selector, Cause::WrongReceiver(self.needs)));
        }
        // SAFETY: the receiver was just checked and lives for `'a`, and the frame has the imp's
        // signature.
        unsafe {
            request
                .call_adapted(target, self.signature, |frame| self.run(receiver, selector, frame))
        }
    }
}

impl Class {
    /// Whether instances have a method for `selector`, or the resolver adds one.
    #[doc(alias("instancesRespondToSelector", "class_respondsToSelector"))]
    #[inline]
    pub fn instances_respond_to(self, selector: Sel) -> bool {
        self.isa().responds_to(selector)
    }

    /// The signature of the instances' method for `selector`, asking the resolver if need be.
    #[doc(alias = "instanceMethodSignatureForSelector")]
    #[inline]
    pub fn method_signature(self, selector: Sel) -> Option<&'static Signature> {
        self.isa().resolve(selector).map(|key| key.signature)
    }

    /// Whether instances have a method for `selector` that is declared, and nowhere as `pub`.
    #[inline]
    pub fn hides(self, selector: Sel) -> bool {
        matches!(self.isa().responder(selector), Responder::Method { public: false, .. })
    }
}
