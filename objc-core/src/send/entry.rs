//! Typed sends.
//!
//! A class has a hidden method for each message that it declares, which returns an [`Entry`]. A typed
//! method sends through it, and `msg_send!` looks for it by name.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::error::SendError;
use super::fast::{OnError, Panic, Report, Target};
use super::perform::OwnedArguments;
use crate::class::descriptor::Declaration;
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::types::abi::{Arguments, Code};
use crate::types::selector::Sel;
use crate::types::signature::{Key, Signature};

/// A message that `receiver`'s type declares. `F` is `fn((arguments))`, and `R` is the result.
pub struct Entry<'o, F, R> {
    receiver: &'o Object,
    pub(super) key: &'static Key,
    /// The declaration, and its body as the optimiser can see it.
    own: Option<(&'static Declaration, Code)>,
    signature: PhantomData<(F, fn() -> R)>,
    /// Invariant, because `R` may borrow for `'o` from whichever receiver the entry is used with.
    lifetime: PhantomData<fn(&'o ()) -> &'o ()>,
}

impl<'o, F, R> Entry<'o, F, R> {
    /// # Safety
    /// `receiver` is an object that lives for `'o`, and `F` and `R` are the declaration's types with
    /// that as the receiver's lifetime. `body` is null if the declaration has no code, and otherwise
    /// the same function, which takes `receiver`.
    #[inline]
    pub unsafe fn declared(
        receiver: *const (),
        declaration: &'static Declaration,
        body: *const (),
    ) -> Self {
        let own = match Code::new(body) {
            Some(body) => Some((declaration, body)),
            None => None,
        };
        Self {
            // SAFETY: as the caller promised.
            receiver: unsafe { &*receiver.cast() },
            key: &declaration.key,
            own,
            signature: PhantomData,
            lifetime: PhantomData,
        }
    }

    /// # Safety
    /// `F` and `R` are the key's types, with `'o` as the receiver's lifetime.
    #[inline(always)]
    pub unsafe fn written(receiver: &'o Object, key: &'static Key) -> Self {
        Self { receiver, key, own: None, signature: PhantomData, lifetime: PhantomData }
    }
}

impl<'o, A: OwnedArguments, R: 'static> Entry<'o, fn(A), R> {
    /// A message whose types borrow nothing.
    #[inline(always)]
    pub(super) fn owned(receiver: &'o Object, selector: Sel) -> Self {
        // SAFETY: the key is made from these types.
        unsafe { Self::written(receiver, selector.key(Signature::owned::<A, R>())) }
    }
}

impl<'o, A: Arguments, R> Entry<'o, fn(A), R> {
    /// What a typed method does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn send(self, arguments: A) -> R {
        self.send_to::<Panic>(Target::of(self.receiver), arguments)
    }

    /// What a typed method that has a fallback does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn try_send(self, arguments: A) -> Result<R, SendError> {
        self.send_to::<Report>(Target::of(self.receiver), arguments)
    }

    /// What an `#[optional]` method of a protocol does.
    #[inline]
    #[track_caller]
    pub fn send_if_answered(self, arguments: A) -> Option<R> {
        let (target, key) = (Target::of(self.receiver), self.key);
        if target.probe(key).is_none() && !target.answers(key) {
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
    pub(super) fn send_to<E: OnError<R>>(&self, target: Target<'o>, arguments: A) -> E::Output {
        // SAFETY: by the constructors' contracts, the types are the key's, and the body takes
        // the entry's receiver.
        unsafe {
            match self.own {
                // Guarded inlining: where the method is the body that was written for this entry,
                // call it by name.
                Some((declaration, body)) if target.isa.guards.admit(declaration) => {
                    E::success(arguments.call(body, whole(self.receiver).cast()))
                }
                _ => target.send::<E, A, R>(self.key, arguments),
            }
        }
    }
}
