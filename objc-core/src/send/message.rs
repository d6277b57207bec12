//! The steps that `msg_send!` expands to. They all vanish when optimised.
//!
//! The macro calls the receiver's hidden method for the selector. If its type has none, the search
//! ends at a local trait that returns `()`. With an [`Entry`], the compiler checks the arguments.
//! Without one, each `classify` sorts one argument's type into a [`Kind`](crate::types::ty::Kind),
//! and those make the signature that is checked at run time.
//!
//! No step is generic over the selector, so each is compiled once for a signature and not once for
//! each call site.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::ptr;

use super::entry::Entry;
use super::error::SendError;
use super::fast::{OnError, Panic, Report};
use super::invocation::{ArgumentError, Invocation};
use super::receiver::{Address, Nilable, Present};
use crate::object::header::Object;
use crate::types::abi::{Arguments, Frame, Kinds};
use crate::types::selector::Sel;
use crate::types::signature::{Signature, TypedSel, signature};
use crate::types::ty::{MaybeShared, MaybeUnique, Owned, Shared, Unique};
use crate::value::kept::KeptInvocation;

/// The [`TypedSel`] of a selector that is spelled out at the call site. The compiler infers its types,
/// and makes it a constant.
#[repr(C)]
pub struct Site<P, R>(pub &'static str, pub Inferred<P, R>);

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

    /// A [`Site`], or a [`Sel`].
    pub trait Selector<P, R>: Copy {
        fn interned(self) -> Sel;

        fn key(self) -> &'static TypedSel;
    }

    impl<P, R> Selector<P, R> for &'static Site<P, R> {
        fn interned(self) -> Sel {
            Sel::new(self.0)
        }

        #[inline(always)]
        fn key(self) -> &'static TypedSel {
            // SAFETY: both are `repr(C)`, and have the same fields.
            unsafe { mem::transmute(self) }
        }
    }

    impl<P: Kinds, R: 'static> Selector<P, R> for Sel {
        fn interned(self) -> Sel {
            self
        }

        #[inline]
        fn key(self) -> &'static TypedSel {
            Sel::key(self, Inferred::<P, R>::NEW.0)
        }
    }
}
use sealed::Selector;

/// What a send to nil gives.
#[diagnostic::on_unimplemented(
    message = "the receiver may be nil, and `{R}` has no `Default` to return then",
    note = "use `try_msg_send!`, or unwrap the receiver first"
)]
pub trait OnNil<R> {
    /// The result of a send to nil.
    fn nil() -> R;
}

#[diagnostic::do_not_recommend]
impl<R> OnNil<R> for Present {
    fn nil() -> R {
        unreachable!("the receiver is never nil")
    }
}

#[diagnostic::do_not_recommend]
impl<R: Default> OnNil<R> for Nilable {
    #[inline]
    fn nil() -> R {
        R::default()
    }
}

/// Holds a written result type to the declared one.
#[diagnostic::on_unimplemented(
    message = "the method returns `{Self}`, not `{T}`",
    note = "the receiver's type declares this message, so `=> ...` can be left out"
)]
pub trait Is<T> {}

#[diagnostic::do_not_recommend]
impl<T> Is<T> for T {}

/// A receiver and, unless that is nil, an [`Entry`] or `()`.
pub struct Message<'o, N, E>(Address<'o, N>, Option<E>);

impl<'o, N> Address<'o, N> {
    /// A message to an object.
    #[inline]
    pub fn message<E>(self, entry: E) -> Message<'o, N, E> {
        Message(self, Some(entry))
    }

    /// A message to nil.
    #[inline]
    pub fn nil<E>(self) -> Message<'o, N, E> {
        Message(self, None)
    }
}

impl<'o, N, A, R> Message<'o, N, Entry<'o, fn(A), R>> {
    /// Adds the arguments, which the compiler checks and coerces.
    #[inline]
    pub fn with(self, arguments: A) -> Checked<'o, N, A, R> {
        Checked(self, arguments)
    }
}

impl<'o, N> Message<'o, N, ()> {
    /// Adds the arguments, whatever they are.
    #[inline]
    pub fn with<A: Arguments>(self, arguments: A) -> Unchecked<'o, N, A, A::List, ()> {
        Unchecked(self.0, arguments, PhantomData)
    }
}

/// A typed message, ready to be sent. In its methods, `T` is the written result type, if any.
pub struct Checked<'o, N, A, R>(Message<'o, N, Entry<'o, Takes<A>, R>>, A);

type Takes<A> = fn(A);

impl<N, A: Arguments, R> Checked<'_, N, A, R> {
    /// Does nothing: the types are known.
    #[inline]
    pub fn classify(self) -> Self {
        self
    }

    /// What `msg_send!` does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn send<T>(self, _: impl Selector<(), ()>) -> R
    where
        R: Is<T>,
        N: OnNil<R>,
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
        match (self.0.0.target(), self.0.1) {
            (Some(target), Some(entry)) => entry.send_to::<E>(target, self.0.0.is_super(), self.1),
            _ => nil(),
        }
    }

    /// What `invocation!` does.
    pub fn keep<T>(self, selector: impl Selector<(), ()>) -> Result<KeptInvocation, ArgumentError>
    where
        R: Is<T>,
    {
        let live = self.0.0.receiver.zip(self.0.1.map(|entry| entry.key));
        // SAFETY: the entry's key has the types `A`.
        unsafe { keep(live, selector.interned(), self.1) }
    }
}

/// An untyped message. The types of `A` are those described in `Done`, then those listed in `Todo`.
pub struct Unchecked<'o, N, A, Todo, Done>(Address<'o, N>, A, PhantomData<*mut (A, Todo, Done)>);

/// Method resolution prefers these to [`ClassifyOwned`], which would match them too.
macro_rules! classify {
    ($($borrow:ty => $kind:ident,)*) => {$(
        impl<'o, N, A, T: ?Sized + 'static, Todo, Done> Unchecked<'o, N, A, ($borrow, Todo), Done> {
            /// Describes the next argument as a borrow, of any lifetime.
            #[inline]
            pub fn classify(self) -> Unchecked<'o, N, A, Todo, (Done, $kind<T>)> {
                Unchecked(self.0, self.1, PhantomData)
            }
        }
    )*};
}

classify! {
    &T => Shared,
    &mut T => Unique,
    Option<&T> => MaybeShared,
    Option<&mut T> => MaybeUnique,
}

/// The `classify` for every other argument, which must not borrow.
pub trait ClassifyOwned {
    /// The message, one argument further on.
    type Next;

    /// Describes the next argument as an owned value.
    fn classify(self) -> Self::Next;
}

impl<'o, N, A, T: 'static, Todo, Done> ClassifyOwned for Unchecked<'o, N, A, (T, Todo), Done> {
    type Next = Unchecked<'o, N, A, Todo, (Done, Owned<T>)>;

    #[inline]
    fn classify(self) -> Self::Next {
        Unchecked(self.0, self.1, PhantomData)
    }
}

impl<N, A: Arguments, P: Kinds> Unchecked<'_, N, A, (), P> {
    /// What `msg_send!` does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn send<R: 'static>(self, selector: impl Selector<P, R>) -> R
    where
        N: OnNil<R>,
    {
        // SAFETY: `classify` built `P` from the types of `A`, one by one, and none is left.
        unsafe { self.finish::<Panic, R>(selector.key(), N::nil) }
    }

    /// What `try_msg_send!` does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn try_send<R: 'static>(self, selector: impl Selector<P, R>) -> Result<R, SendError> {
        let nil = || Err(SendError::nil(selector.interned()));
        // SAFETY: as in `send`.
        unsafe { self.finish::<Report, R>(selector.key(), nil) }
    }

    /// # Safety
    /// The key has the types `A` and `R`.
    #[inline(always)]
    #[track_caller]
    unsafe fn finish<E: OnError<R>, R>(
        self,
        key: &'static TypedSel,
        nil: impl FnOnce() -> E::Output,
    ) -> E::Output {
        let Some(target) = self.0.target() else { return nil() };
        // SAFETY: as the caller promised.
        unsafe { target.send::<E, A, R>(key, self.1) }
    }

    /// What `invocation!` does.
    pub fn keep<T>(self, selector: impl Selector<P, ()>) -> Result<KeptInvocation, ArgumentError>
    where
        (): Is<T>,
    {
        // SAFETY: as in `send`.
        unsafe { keep(self.0.receiver.zip(Some(selector.key())), selector.interned(), self.1) }
    }
}

/// `live` is the receiver and the key, unless the receiver is nil.
///
/// # Safety
/// The key's parameters have the types `A`.
unsafe fn keep<A: Arguments>(
    live: Option<(&Object, &'static TypedSel)>,
    selector: Sel,
    arguments: A,
) -> Result<KeptInvocation, ArgumentError> {
    let Some((receiver, key)) = live else { return Ok(KeptInvocation::new(selector)) };
    let mut arguments = ManuallyDrop::new(arguments);
    let pointers = arguments.pointers();
    let frame = Frame::new(pointers.as_ref(), ptr::null_mut());
    let mut invocation = Invocation::new(selector);
    invocation.set_target(receiver);
    // SAFETY: the arguments have the key's types, are given up, and outlast the invocation.
    unsafe { invocation.arguments.adopt(key.signature, frame) };
    invocation.keep()
}
