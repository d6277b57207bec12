//! Sends and questions whose selector is known only at run time.

use std::mem;

use super::destination::Destination;
use super::error::{Cause, SendError};
use super::fast::Report;
use super::request::Request;
use super::site::typed::TypedMessage;
use crate::class::Class;
use crate::object::header::Object;
use crate::types::abi::{Arguments, Kinds};
use crate::types::selector::Sel;
use crate::types::signature::Signature;
use crate::types::ty::Type;
use crate::value::Value;
use crate::value::argument::{Argument, ArgumentList};
use crate::value::convert::ValueError;
use crate::value::returned::ReturnedError;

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
        TypedMessage::owned(self, selector).send_as::<Report>(arguments)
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
        self.perform_then(selector, arguments, |result| {
            mem::replace(result, Argument::vacant(Type::of::<()>()))
        })
    }

    /// As [`perform_with`](Self::perform_with), with the result as a [`Value`]; for a `Result`, its
    /// `Ok`. `E` is [`SendError`], or the caller's own error type, which saves moving the value.
    ///
    /// # Errors
    /// If the message is not delivered, or the method [returns `Err`](SendError::returned).
    #[inline]
    pub fn perform_for_value<E: From<SendError>>(
        &self,
        selector: Sel,
        arguments: &mut [Argument<'_>],
    ) -> Result<Value, E> {
        let mut result = self.room_for_result(selector);
        Request::new(selector, arguments, &mut result, None)
            .send_borrowing(Destination::of(self))?;
        // A value that is made here is never moved, which would stall the processor.
        if result.ty().is::<()>() {
            return Ok(Value::Nil);
        }
        if let Some(number) = result.to_integer() {
            return Ok(Value::Int(number));
        }
        let failed =
            |error| SendError::new(Destination::of(self), selector, Cause::Failed(error)).into();
        self.take_value(&mut result).map_err(failed)
    }

    /// Room of the right type from the start saves replacing it.
    #[inline(always)]
    fn room_for_result(&self, selector: Sel) -> Argument<'_> {
        let method = self.table().method_info(selector).value;
        Argument::vacant(method.map_or(Type::of::<()>(), |it| it.signature.result()))
    }

    /// The `result` of one of this object's methods as a value, or its `Err`.
    #[inline(always)]
    pub(super) fn take_value(&self, result: &mut Argument<'_>) -> Result<Value, ReturnedError> {
        if self.is_local()
            && let Some(value) = result.to_local_value()
        {
            return Ok(value);
        }
        result.take_outcome()
    }

    /// As [`perform_for_value`](Self::perform_for_value), with each value converted to the type of its
    /// parameter in `signature`. `unfit` makes the error for one that does not fit, given its index.
    ///
    /// # Errors
    /// As [`perform_for_value`](Self::perform_for_value), or if a value does not fit.
    #[inline]
    pub fn perform_with_values<E: From<SendError>>(
        &self,
        selector: Sel,
        signature: &Signature,
        values: &[Value],
        unfit: impl FnOnce(usize, ValueError) -> E,
    ) -> Result<Value, E> {
        let mut arguments = ArgumentList::new();
        for (index, value) in values.iter().enumerate() {
            // A value too many is passed as it is, for the send to refuse.
            let ty = signature.parameters().get(index).copied().unwrap_or(Type::of::<Value>());
            if let Err(reason) = value.write(ty, arguments.push_vacant(ty)) {
                return Err(unfit(index, reason));
            }
        }
        self.perform_for_value(selector, &mut arguments.0)
    }

    /// Lends the result to `read`, which saves moving it.
    #[inline]
    pub(crate) fn perform_then<'o, R, E: From<SendError>>(
        &'o self,
        selector: Sel,
        arguments: &mut [Argument<'_>],
        read: impl FnOnce(&mut Argument<'o>) -> R,
    ) -> Result<R, E> {
        let mut result = self.room_for_result(selector);
        Request::new(selector, arguments, &mut result, None)
            .send_borrowing(Destination::of(self))?;
        Ok(read(&mut result))
    }
}

impl Class {
    /// Whether instances have a method for `selector`, or the resolver adds one.
    #[doc(alias("instancesRespondToSelector", "class_respondsToSelector"))]
    #[inline]
    pub fn instances_respond_to(self, selector: Sel) -> bool {
        self.table().responds_to(selector)
    }

    /// The signature of the instances' method for `selector`, asking the resolver if need be.
    #[doc(alias = "instanceMethodSignatureForSelector")]
    #[inline]
    pub fn method_signature(self, selector: Sel) -> Option<&'static Signature> {
        self.table().resolve(selector).map(|typed| typed.signature)
    }

    /// Whether instances have a method for `selector` that is declared, and nowhere as `pub`.
    #[inline]
    pub fn hides(self, selector: Sel) -> bool {
        self.table().method_info(selector).flag
    }
}
