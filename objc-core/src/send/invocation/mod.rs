//! [`Invocation`]: a message as a value.

pub(crate) mod error;
pub(crate) mod kept;
mod target;
mod values;

use std::fmt;
use std::marker::PhantomData;

pub use self::error::ArgumentError;
use self::error::{unreadable, wrong_type};
pub use self::target::InvocationTarget;
use super::destination::Destination;
use super::error::SendError;
use super::request::Request;
use crate::object::header::Object;
use crate::types::selector::Sel;
use crate::types::ty::Type;
use crate::value::argument::{Argument, ArgumentList};

/// A message that can be read, changed and sent: a target, a selector, arguments and a result.
///
/// [`Forward::forward_invocation`](crate::Forward::forward_invocation) gets one, and
/// [`Invocation::new`] builds one by hand. It may borrow its arguments for `'a` and stays on its
/// thread; [`keep`](Self::keep) makes one that does neither. Arguments count from 0.
///
/// ```
/// use objc_core::prelude::*;
///
/// let mut invocation = Invocation::new(sel!(responds_to:));
/// invocation.set_target(Id::new(Object::new()));
/// invocation.push_argument(sel!(description));
/// invocation.invoke()?;
/// assert_eq!(invocation.take_result::<bool>()?, true);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "NSInvocation")]
pub struct Invocation<'a> {
    target: InvocationTarget<'a>,
    selector: Sel,
    pub(super) arguments: ArgumentList<'a>,
    /// Its type never borrows. At most one of it and `error` is there.
    pub(super) result: Argument<'a>,
    pub(super) error: Option<SendError>,
    wanted: Option<&'static Type>,
    /// Invariant, so that a handler cannot swap this for one that outlives its arguments.
    borrows: PhantomData<fn(&'a ()) -> &'a ()>,
}

impl<'a> Invocation<'a> {
    /// An invocation with no target and no arguments, which takes whatever result it gets.
    #[doc(alias = "invocationWithMethodSignature")]
    #[inline]
    pub fn new(selector: Sel) -> Self {
        Self::with(InvocationTarget::Nil, selector, Argument::vacant(Type::of::<()>()), None)
    }

    /// `room` is vacant.
    #[inline]
    pub(super) fn forwarded(
        receiver: &'a Object,
        selector: Sel,
        room: Argument<'a>,
        wanted: Option<&'static Type>,
    ) -> Self {
        Self::with(InvocationTarget::Borrowed(receiver), selector, room, wanted)
    }

    #[inline]
    fn with(
        target: InvocationTarget<'a>,
        selector: Sel,
        result: Argument<'a>,
        wanted: Option<&'static Type>,
    ) -> Self {
        let arguments = ArgumentList::new();
        Self { target, selector, arguments, result, error: None, wanted, borrows: PhantomData }
    }

    /// The target. For a forwarded message it starts as the receiver.
    pub fn target(&self) -> &InvocationTarget<'a> {
        &self.target
    }

    /// Sets the target, held as strongly as `target` holds it.
    #[doc(alias = "setTarget")]
    pub fn set_target(&mut self, target: impl Into<InvocationTarget<'a>>) {
        self.target = target.into();
    }

    /// The selector.
    #[inline]
    pub fn selector(&self) -> Sel {
        self.selector
    }

    /// Sets the selector. The arguments are checked against its method when it is invoked.
    #[doc(alias = "setSelector")]
    pub fn set_selector(&mut self, selector: Sel) {
        self.selector = selector;
    }

    /// The arguments.
    pub fn arguments(&self) -> &[Argument<'a>] {
        &self.arguments.0
    }

    /// The argument at `index`, which is a `T`, a `&T` or a `&mut T`.
    ///
    /// # Errors
    /// If there is no such argument, it has another type, or it has been used up.
    #[doc(alias = "getArgument")]
    #[inline]
    pub fn argument<T: ?Sized + 'static>(&self, index: usize) -> Result<&T, ArgumentError> {
        let argument = &self.arguments.0[self.check_index(index)?];
        argument.get().ok_or_else(|| unreadable::<T>(argument))
    }

    /// What the argument at `index`, which is a `&mut T`, points to.
    ///
    /// # Errors
    /// If there is no such argument, or it has another type.
    pub fn argument_mut<T: ?Sized + 'static>(
        &mut self,
        index: usize,
    ) -> Result<&mut T, ArgumentError> {
        let index = self.check_index(index)?;
        let found = self.arguments.0[index].ty();
        self.arguments.0[index].get_mut().ok_or_else(|| wrong_type::<&mut T>(found))
    }

    /// Moves the owned argument at `index` out.
    ///
    /// # Errors
    /// If there is no such argument, it has another type, or it has been used up.
    pub fn take_argument<T: 'static>(&mut self, index: usize) -> Result<T, ArgumentError> {
        let index = self.check_index(index)?;
        let argument = &mut self.arguments.0[index];
        argument.take().ok_or_else(|| unreadable::<T>(argument))
    }

    /// Replaces the argument at `index` with an owned value, of any type.
    ///
    /// # Errors
    /// If there is no such argument.
    #[doc(alias = "setArgument")]
    #[inline]
    pub fn set_argument<T: 'static>(
        &mut self,
        index: usize,
        value: T,
    ) -> Result<(), ArgumentError> {
        let index = self.check_index(index)?;
        self.arguments.0[index].set(value);
        Ok(())
    }

    /// Appends an owned argument.
    #[inline]
    pub fn push_argument<T: 'static>(&mut self, value: T) {
        self.push(Argument::new(value));
    }

    /// As [`set_argument`](Self::set_argument), for an argument that may borrow.
    ///
    /// # Errors
    /// If there is no such argument.
    #[inline]
    pub fn replace(&mut self, index: usize, argument: Argument<'a>) -> Result<(), ArgumentError> {
        let index = self.check_index(index)?;
        self.arguments.0[index] = argument;
        Ok(())
    }

    /// As [`push_argument`](Self::push_argument), for an argument that may borrow.
    #[inline]
    pub fn push(&mut self, argument: Argument<'a>) {
        self.arguments.0.push(argument);
    }

    /// Takes the argument at `index` out of the list.
    ///
    /// # Errors
    /// If there is no such argument.
    pub fn remove(&mut self, index: usize) -> Result<Argument<'a>, ArgumentError> {
        let index = self.check_index(index)?;
        Ok(self.arguments.0.remove(index))
    }

    #[inline]
    fn check_index(&self, index: usize) -> Result<usize, ArgumentError> {
        let count = self.arguments.0.len();
        if index < count { Ok(index) } else { Err(ArgumentError::OutOfRange { index, count }) }
    }

    /// The type that the sender of a forwarded message wants back.
    #[doc(alias = "methodReturnType")]
    pub fn result_type(&self) -> Option<&'static Type> {
        self.wanted
    }

    /// The result: that of the latest invocation, or the one that was set.
    ///
    /// # Errors
    /// If there is none, or it has another type.
    #[doc(alias = "getReturnValue")]
    #[inline]
    pub fn result<T: 'static>(&self) -> Result<&T, ArgumentError> {
        self.result.get().ok_or_else(|| self.no_result::<T>())
    }

    /// Moves the result out.
    ///
    /// # Errors
    /// If there is none, or it has another type.
    #[inline]
    pub fn take_result<T: 'static>(&mut self) -> Result<T, ArgumentError> {
        let value = self.result.take().ok_or_else(|| self.no_result::<T>())?;
        self.result.clear();
        Ok(value)
    }

    #[cold]
    fn no_result<T>(&self) -> ArgumentError {
        if self.result.is_live() {
            wrong_type::<T>(self.result.ty())
        } else {
            ArgumentError::NoResult
        }
    }

    /// Sets the result, which must be of the type that the sender wants.
    #[doc(alias = "setReturnValue")]
    #[inline]
    pub fn set_result<T: 'static>(&mut self, value: T) {
        self.error = None;
        self.result.put(value);
    }

    /// Sends the message to the target, as a full send, and holds its result or error.
    ///
    /// An owned argument that is not `Copy` is used up; set it again to invoke again. A nil target
    /// runs nothing, and leaves the sender the default of its result type, where that is known.
    ///
    /// # Errors
    /// As any send.
    pub fn invoke(&mut self) -> Result<(), SendError> {
        let target = self.target.clone();
        if let Some(outcome) = target.with(|target| self.invoke_with_target(target)) {
            return outcome;
        }
        let error = SendError::nil(self.selector);
        self.fail(error.clone());
        if let Some(nil) = self.wanted.and_then(Type::nil) {
            (self.result, self.error) = (nil, None);
        }
        Err(error)
    }

    /// As [`invoke`](Self::invoke), but to `target`, which is not stored.
    ///
    /// # Errors
    /// As any send.
    #[doc(alias = "invokeWithTarget")]
    #[inline]
    pub fn invoke_with_target(&mut self, target: &Object) -> Result<(), SendError> {
        self.forward_to(target);
        self.error.clone().map_or(Ok(()), Err)
    }

    /// Sends the message to `target`, and leaves its result or error for the original sender.
    pub fn forward_to(&mut self, target: &Object) {
        self.error = None;
        let mut request =
            Request::new(self.selector, &mut self.arguments.0, &mut self.result, self.wanted);
        if let Err(error) = request.send(Destination::of(target)) {
            self.fail(error);
        }
    }

    fn fail(&mut self, error: SendError) {
        self.result.clear();
        self.error = Some(error);
    }

    /// What the roots do with an invocation.
    pub(crate) fn reject(&mut self, receiver: &Object) {
        self.fail(Destination::of(receiver).reject(self.selector));
    }
}

impl fmt::Debug for Invocation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Invocation"))
            .field("selector", &self.selector)
            .field("arguments", &self.arguments.0)
            .finish_non_exhaustive()
    }
}
