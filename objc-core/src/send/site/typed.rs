//! Typed sends.
//!
//! A class has a hidden method for each message that it declares, which returns a [`TypedMessage`]. A typed
//! method sends through it, and `msg_send!` looks for it by name.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use crate::class::descriptor::Declaration;
use crate::object::header::Object;
use crate::send::destination::Destination;
use crate::send::error::SendError;
use crate::send::fast::{OnError, Panic, Report};
use crate::send::perform::OwnedArguments;
use crate::types::abi::{Arguments, Code};
use crate::types::selector::Sel;
use crate::types::signature::{Signature, TypedSel};

/// A message that `receiver`'s type declares. `F` is `fn((arguments))`, and `R` is the result.
pub struct TypedMessage<'o, F, R> {
    receiver: &'o Object,
    pub(in crate::send) selector: &'static TypedSel,
    /// The declaration, and its body, if it has one, as the optimiser can see it.
    own: Option<(&'static Declaration, Option<Code>)>,
    /// Known to the optimiser, which the declaration's own flag is not.
    is_class_method: bool,
    signature: PhantomData<(F, fn() -> R)>,
    /// Invariant, because `R` may borrow for `'o` from whichever receiver the typed message is used with.
    lifetime: PhantomData<fn(&'o ()) -> &'o ()>,
}

impl<F, R> Clone for TypedMessage<'_, F, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F, R> Copy for TypedMessage<'_, F, R> {}

impl<'o, F, R> TypedMessage<'o, F, R> {
    /// # Safety
    /// `declaration` is an instance method, and `receiver` points to a value of its class that lives
    /// for `'o`. `F` and `R` are the declaration's types with
    /// that as the receiver's lifetime. `body` is null if the declaration has no code, and otherwise
    /// the same function, which takes `receiver`.
    #[inline]
    pub unsafe fn declared(
        receiver: *const (),
        declaration: &'static Declaration,
        body: *const (),
    ) -> Self {
        Self {
            // SAFETY: `receiver` points to an object that lives for `'o`.
            receiver: unsafe { &*receiver.cast() },
            selector: &declaration.typed,
            own: Some((declaration, Code::new(body))),
            is_class_method: false,
            signature: PhantomData,
            lifetime: PhantomData,
        }
    }

    /// A message that a protocol declares.
    ///
    /// # Safety
    /// `F` and `R` are the declaration's types, with `'o` as the receiver's lifetime.
    #[inline(always)]
    pub unsafe fn required(receiver: &'o Object, declaration: &'static Declaration) -> Self {
        // SAFETY: the typed selector has the declaration's types, which are `F` and `R`.
        unsafe { Self::written(receiver, &declaration.typed) }
    }

    /// # Safety
    /// As for [`declared`](Self::declared), with a class method and any class.
    #[inline]
    pub unsafe fn declared_for_class(
        receiver: *const (),
        declaration: &'static Declaration,
        body: *const (),
    ) -> Self {
        // SAFETY: with the flag set, nothing relies on the receiver's class.
        Self { is_class_method: true, ..unsafe { Self::declared(receiver, declaration, body) } }
    }

    /// # Safety
    /// `F` and `R` are the typed selector's types, with `'o` as the receiver's lifetime.
    #[inline(always)]
    pub unsafe fn written(receiver: &'o Object, selector: &'static TypedSel) -> Self {
        Self {
            receiver,
            selector,
            own: None,
            is_class_method: false,
            signature: PhantomData,
            lifetime: PhantomData,
        }
    }
}

impl<'o, A: OwnedArguments, R: 'static> TypedMessage<'o, fn(A), R> {
    /// A message whose types borrow nothing.
    #[inline(always)]
    pub(in crate::send) fn owned(receiver: &'o Object, selector: Sel) -> Self {
        // SAFETY: the typed selector is made from these types.
        unsafe { Self::written(receiver, selector.typed(Signature::owned::<A, R>())) }
    }
}

impl<'o, A: Arguments, R> TypedMessage<'o, fn(A), R> {
    /// What a typed method does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn send(self, arguments: A) -> R {
        self.send_as::<Panic>(arguments)
    }

    /// What a typed method that has a fallback does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn try_send(self, arguments: A) -> Result<R, SendError> {
        self.send_as::<Report>(arguments)
    }

    /// What an `#[optional]` method of a protocol does.
    #[inline]
    #[track_caller]
    pub fn send_if_answered(self, arguments: A) -> Option<R> {
        let (target, selector) = (Destination::of(self.receiver), self.selector);
        if target.probe(selector).is_none() && !target.answers(selector) {
            return None;
        }
        // A proxy's target may die between the question and the send.
        match self.try_send(arguments) {
            Ok(result) => Some(result),
            Err(error) => {
                error.raise_unless_unanswered();
                None
            }
        }
    }

    #[inline(always)]
    #[track_caller]
    pub(in crate::send) fn send_as<E: OnError<R>>(&self, arguments: A) -> E::Output {
        let destination = Destination::of(self.receiver);
        // SAFETY: by the constructors' contracts, the types are the typed selector's, and an instance method's
        // receiver is a value of the declaration's class.
        unsafe {
            match self.own {
                Some((declaration, Some(body))) if self.is_class_method => {
                    destination.send_declared_to_class::<E, A, R>(declaration, body, arguments)
                }
                Some((declaration, body)) if !self.is_class_method => {
                    destination.send_declared::<E, A, R>(declaration, body, arguments)
                }
                _ => destination.send::<E, A, R>(self.selector, arguments),
            }
        }
    }

    #[inline(always)]
    #[track_caller]
    pub(in crate::send) fn send_to<E: OnError<R>>(
        &self,
        destination: Destination<'o>,
        is_super: bool,
        arguments: A,
    ) -> E::Output {
        // The macros always pair a typed message with its own receiver, and the optimiser sees that.
        let is_own_receiver = destination.receiver().is(self.receiver);
        if is_own_receiver && !is_super {
            return self.send_as::<E>(arguments);
        }
        // SAFETY: by the constructors' contracts, the types are the typed selector's. In the first case, the
        // declaration's class and the table's are both among the receiver's, and the table has the
        // slot, so the declaration's is not the lower one.
        unsafe {
            match self.own {
                Some((declaration, body))
                    if is_own_receiver
                        && !self.is_class_method
                        && destination.table().has_slot(declaration) =>
                {
                    destination.send_declared::<E, A, R>(declaration, body, arguments)
                }
                _ => destination.send::<E, A, R>(self.selector, arguments),
            }
        }
    }
}
