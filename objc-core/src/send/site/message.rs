//! What `msg_send!` expands to: a [`Message`], and a chain of calls that vanishes when optimised.
//!
//! The macro calls the receiver's hidden method for the selector. If the receiver's type has none,
//! the search ends at a local trait, whose method returns `()`. With a [`TypedMessage`], the send is
//! *typed*: the compiler checks the arguments. With `()`, it is *untyped*: the arguments' types are
//! [classified](super::classify), and make the signature that is checked at run time.
//!
//! Nothing here is generic over the selector or the class, so each function is compiled once for a
//! signature and not once for each call site.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::ptr;

use super::classify::Unchecked;
use super::nil::{Inspect, MakesNoObject, OnNil};
use super::receiver::Address;
use super::typed::TypedMessage;
use crate::object::header::Object;
use crate::send::error::SendError;
use crate::send::fast::{OnError, Panic, Report};
use crate::send::invocation::kept::KeptInvocation;
use crate::send::invocation::{ArgumentError, Invocation};
use crate::types::abi::{Arguments, Frame, Kinds};
use crate::types::selector::Sel;
use crate::types::signature::{Signature, TypedSel, signature};
use crate::types::ty::Owned;

/// The [`TypedSel`] of a selector that is spelled out at the call site. The compiler infers its types,
/// and makes it a constant.
#[repr(C)]
pub struct WrittenSel<P, R>(pub &'static str, pub Inferred<P, R>);

/// The signature with the parameters `P` and the owned result `R`.
#[repr(transparent)]
pub struct Inferred<P, R>(&'static Signature, PhantomData<*mut (P, R)>);

impl<P: Kinds, R: 'static> Inferred<P, R> {
    /// The only value.
    // SAFETY: it is read only by a send whose `P` is true to its types.
    pub const NEW: Self = Self(unsafe { signature::<P, Owned<R>>() }, PhantomData);
}

mod sealed {
    use super::*;

    /// A [`WrittenSel`], or a [`Sel`].
    pub trait Selector<P, R>: Copy {
        fn interned(self) -> Sel;

        fn typed(self) -> &'static TypedSel;
    }

    impl<P, R> Selector<P, R> for &'static WrittenSel<P, R> {
        fn interned(self) -> Sel {
            Sel::new(self.0)
        }

        #[inline(always)]
        fn typed(self) -> &'static TypedSel {
            // SAFETY: both are `repr(C)`, and have the same fields.
            unsafe { mem::transmute(self) }
        }
    }

    impl<P: Kinds, R: 'static> Selector<P, R> for Sel {
        fn interned(self) -> Sel {
            self
        }

        #[inline]
        fn typed(self) -> &'static TypedSel {
            Sel::typed(self, Inferred::<P, R>::NEW.0)
        }
    }
}
use sealed::Selector;

/// Holds a written result type to the declared one.
#[diagnostic::on_unimplemented(
    message = "the method returns `{Self}`, not `{T}`",
    note = "the receiver's type declares this message, so `=> ...` can be left out"
)]
pub trait Is<T> {}

#[diagnostic::do_not_recommend]
impl<T> Is<T> for T {}

/// A message that lacks only its arguments.
///
/// The typed and the untyped form have methods of the same names and parameters, since the macro
/// cannot tell which form it has made. `T` is the written result type, if any. [`nil`](super::nil)
/// explains `Choice` and `Place`.
pub enum Message<'o, N, E> {
    /// To an object, with its [`TypedMessage`] or `()`.
    To(Address<'o, N>, E),
    /// To nil.
    ToNil,
}

/// A typed message with its arguments.
pub struct Checked<'o, N, A, R> {
    message: Message<'o, N, TypedMessage<'o, Takes<A>, R>>,
    arguments: A,
}

type Takes<A> = fn(A);

impl<'o, N, A, R> Message<'o, N, TypedMessage<'o, fn(A), R>> {
    /// Adds the arguments, which the compiler checks and coerces.
    #[inline]
    pub fn with(self, arguments: A) -> Checked<'o, N, A, R> {
        Checked { message: self, arguments }
    }
}

impl<N, A: Arguments, R> Checked<'_, N, A, R> {
    /// Does nothing: the types are known.
    #[inline]
    pub fn classify(self) -> Self {
        self
    }

    /// What `msg_send!` does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn send<T, Choice, Place>(self, _: impl Selector<(), ()>, _: Choice) -> R
    where
        R: Is<T>,
        N: OnNil<R> + Inspect<R, Choice, Place>,
        Choice: MakesNoObject<R>,
    {
        self.finish::<Panic>(N::nil)
    }

    /// What `try_msg_send!` does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn try_send<T>(self, selector: impl Selector<(), ()>) -> Result<R, SendError>
    where
        R: Is<T>,
    {
        self.finish::<Report>(|| Err(SendError::nil(selector.interned())))
    }

    #[inline(always)]
    #[track_caller]
    fn finish<E: OnError<R>>(self, nil: impl FnOnce() -> E::Output) -> E::Output {
        let Message::To(address, typed) = self.message else { return nil() };
        typed.send_to::<E>(address.destination(), address.is_super(), self.arguments)
    }

    /// What `invocation!` does.
    pub fn keep<T>(self, selector: impl Selector<(), ()>) -> Result<KeptInvocation, ArgumentError>
    where
        R: Is<T>,
    {
        let live = match self.message {
            Message::To(address, typed) => Some((address.receiver(), typed.selector)),
            Message::ToNil => None,
        };
        // SAFETY: the selector of a typed message has that message's parameters, `A`.
        unsafe { keep(live, selector.interned(), self.arguments) }
    }
}

impl<N, A: Arguments, P: Kinds> Unchecked<'_, N, A, (), P> {
    /// What `msg_send!` does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn send<R: 'static, Choice, Place>(self, selector: impl Selector<P, R>, _: Choice) -> R
    where
        N: OnNil<R> + Inspect<R, Choice, Place>,
        Choice: MakesNoObject<R>,
    {
        // SAFETY: the typed selector has the result `R` and the parameters `P`, which describe the arguments.
        unsafe { self.finish::<Panic, R>(selector.typed(), N::nil) }
    }

    /// What `try_msg_send!` does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn try_send<R: 'static>(self, selector: impl Selector<P, R>) -> Result<R, SendError> {
        let nil = || Err(SendError::nil(selector.interned()));
        // SAFETY: the typed selector has the result `R` and the parameters `P`, which describe the arguments.
        unsafe { self.finish::<Report, R>(selector.typed(), nil) }
    }

    /// # Safety
    /// The typed selector has the types `A` and `R`.
    #[inline(always)]
    #[track_caller]
    unsafe fn finish<E: OnError<R>, R>(
        self,
        typed: &'static TypedSel,
        nil: impl FnOnce() -> E::Output,
    ) -> E::Output {
        let Message::To(address, ()) = self.message else { return nil() };
        // SAFETY: the typed selector has the types `A` and `R`, by this function's contract.
        unsafe { address.destination().send::<E, A, R>(typed, self.arguments) }
    }

    /// What `invocation!` does.
    pub fn keep<T>(self, selector: impl Selector<P, ()>) -> Result<KeptInvocation, ArgumentError>
    where
        (): Is<T>,
    {
        let live = match self.message {
            Message::To(address, ()) => Some((address.receiver(), selector.typed())),
            Message::ToNil => None,
        };
        // SAFETY: the typed selector has the parameters `P`, which describe the arguments.
        unsafe { keep(live, selector.interned(), self.arguments) }
    }
}

/// `live` is the receiver and the typed selector, unless the receiver is nil.
///
/// # Safety
/// The typed selector's parameters have the types `A`.
unsafe fn keep<A: Arguments>(
    live: Option<(&Object, &'static TypedSel)>,
    selector: Sel,
    arguments: A,
) -> Result<KeptInvocation, ArgumentError> {
    let Some((receiver, typed)) = live else { return Ok(KeptInvocation::new(selector)) };
    let mut arguments = ManuallyDrop::new(arguments);
    let pointers = arguments.pointers();
    let frame = Frame::new(pointers.as_ref(), ptr::null_mut());
    let mut invocation = Invocation::new(selector);
    invocation.set_target(receiver);
    // SAFETY: the arguments have the typed selector's types, are given up, and outlast the invocation.
    unsafe { invocation.arguments.adopt(typed.signature, frame) };
    invocation.keep()
}
