//! The steps that a typed method or a `msg_send!` expands to. They all vanish when optimised.
//!
//! A class has a hidden method for each message that it declares, which returns an [`Entry`].
//! `msg_send!` calls that method by name; if the receiver's type has none, the search ends at a
//! local trait that returns the selector alone. With an entry, the compiler checks the arguments.
//! Without one, each `classify` sorts one argument's type into a [`Kind`](crate::types::ty::Kind), and those make the
//! signature that is checked at run time.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ptr;

use super::error::{ArgumentError, SendError};
use super::fast::{OnError, Panic, Report, Target};
use super::invocation::Invocation;
use super::receiver::{Address, Destination, Nilable, Present};
use crate::class::descriptor::Declaration;
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::object::traits::ObjectType;
use crate::types::abi::{Arguments, Code, Frame, Kinds};
use crate::types::selector::Sel;
use crate::types::signature::{Key, signature};
use crate::types::ty::{MaybeShared, MaybeUnique, Owned, Shared, Unique};
use crate::value::kept::KeptInvocation;

/// A message that `receiver`'s type declares. `F` is `fn((arguments))`, and `R` is the result.
pub struct Entry<'o, F, R> {
    receiver: &'o Object,
    key: &'static Key,
    /// The declaration, and its body as the optimiser can see it.
    own: Option<(&'static Declaration, Code)>,
    signature: PhantomData<(F, fn() -> R)>,
    /// Invariant, because `R` may borrow for `'o` from whichever receiver the entry is used with.
    lifetime: PhantomData<fn(&'o ()) -> &'o ()>,
}

impl<'o, F, R> Entry<'o, F, R> {
    /// # Safety
    /// `F` and `R` are the declaration's types, with `'o` as the receiver's lifetime. `body` is
    /// null if the declaration has no code, and otherwise the same function, which takes `receiver`.
    #[inline(always)]
    pub unsafe fn declared<T: ObjectType + ?Sized>(
        receiver: &'o T,
        declaration: &'static Declaration,
        body: *const (),
    ) -> Self {
        let own = match Code::new(body) {
            Some(body) => Some((declaration, body)),
            None => None,
        };
        Self {
            receiver: receiver.as_object(),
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

impl<'o, A: Arguments, R> Entry<'o, fn(A), R> {
    /// What a typed method does.
    #[inline(always)]
    #[track_caller]
    pub fn send(self, arguments: A) -> R {
        self.send_to::<Panic>(Target::of(self.receiver), arguments)
    }

    /// What an `#[optional]` method of a protocol does.
    #[inline]
    #[track_caller]
    pub fn send_if_answered(self, arguments: A) -> Option<R> {
        let answered =
            Target::of(self.receiver).probe(self.key).is_some() || answers(self.receiver, self.key);
        if answered { Some(self.send(arguments)) } else { None }
    }

    #[inline(always)]
    #[track_caller]
    fn send_to<E: OnError<R>>(&self, target: Target<'o>, arguments: A) -> E::Output {
        // SAFETY: by the constructors' contracts, the types are the key's, and the body takes
        // the entry's receiver.
        unsafe {
            let Some((declaration, body)) = self.own else {
                return target.send::<E, A, R>(self.key, target.probe(self.key), arguments);
            };
            // Guarded inlining: where the method is the body that was written for this entry, call
            // it by name. If the linker folded another function into it, they do the same.
            if !declaration.guard.admits(target.isa) {
                let probed = target.probe(self.key);
                if !matches!(probed, Some(code) if Some(code) == declaration.code) {
                    return target.send::<E, A, R>(self.key, probed, arguments);
                }
            }
            E::success(arguments.call(body, whole(self.receiver).cast()))
        }
    }
}

/// Asks by message, so that a proxy can answer for its target.
fn answers(receiver: &Object, key: &'static Key) -> bool {
    let known = receiver.isa().routes.get(key.address()).map(|route| route.selector);
    let selector = known.unwrap_or_else(|| {
        let selector = Sel::intern(key.name);
        // Caches the key either way, so that the next call finds its code or its selector.
        Target::of(receiver).warm(key, selector);
        selector
    });
    receiver.responds_to(selector)
}

/// Returns `value`, and so makes each inferred lifetime in its type `'static`, as it is in the
/// signature that the macro derives from the same tokens.
#[inline(always)]
pub fn fixed<T: 'static>(value: T) -> T {
    value
}

/// A selector that is spelled out at the call site.
pub trait Named {
    /// The selector's name.
    const NAME: &'static str;
}

/// What stands for an [`Entry`] in an untyped send: a [`Named`] type, or a [`Sel`].
pub struct Untyped<S>(pub S);

mod sealed {
    use super::*;

    pub trait Selector {
        /// # Safety
        /// `P` is true to its types, as `signature` requires.
        unsafe fn key<P: Kinds, R: 'static>(&self) -> &'static Key;
    }

    impl<N: Named> Selector for N {
        #[inline(always)]
        unsafe fn key<P: Kinds, R: 'static>(&self) -> &'static Key {
            // SAFETY: as the caller promised.
            const { &Key::new(N::NAME, unsafe { signature::<P, Owned<R>>() }) }
        }
    }

    impl Selector for Sel {
        #[inline(always)]
        unsafe fn key<P: Kinds, R: 'static>(&self) -> &'static Key {
            // SAFETY: as the caller promised.
            Sel::key(*self, unsafe { signature::<P, Owned<R>>() })
        }
    }
}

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

/// A selector for the error about a nil receiver.
#[derive(Clone, Copy)]
pub enum Name {
    /// Spelled out at the call site.
    Literal(&'static str),
    /// Known at run time.
    Interned(Sel),
}

impl Name {
    fn selector(self) -> Sel {
        match self {
            Self::Literal(name) => Sel::new(name),
            Self::Interned(selector) => selector,
        }
    }

    #[cold]
    fn nil_error(self) -> SendError {
        SendError::nil(self.selector())
    }
}

/// A receiver and a selector. `E` is an [`Entry`] or [`Untyped`].
pub struct Message<'o, N, E> {
    /// `None` for nil.
    live: Option<(Destination<'o>, E)>,
    name: Name,
    nil: PhantomData<N>,
}

impl<'o, N> Address<'o, N> {
    /// `entry` is `None` for nil.
    #[inline(always)]
    pub fn message<E>(self, name: Name, entry: Option<E>) -> Message<'o, N, E> {
        let live = match (self.0, entry) {
            (Some(to), Some(entry)) => Some((to, entry)),
            _ => None,
        };
        Message { live, name, nil: PhantomData }
    }
}

impl<'o, N, A, R> Message<'o, N, Entry<'o, fn(A), R>> {
    /// Adds the arguments, which the compiler checks and coerces.
    #[inline(always)]
    pub fn with(self, arguments: A) -> Checked<'o, N, A, R> {
        Checked(self, arguments)
    }
}

impl<'o, N, S> Message<'o, N, Untyped<S>> {
    /// Adds the arguments, whatever they are.
    #[inline(always)]
    pub fn with<A: Arguments>(self, arguments: A) -> Unchecked<'o, N, S, A, A::List, ()> {
        Unchecked(self, arguments, PhantomData)
    }
}

/// A typed message, ready to be sent.
pub struct Checked<'o, N, A, R>(Message<'o, N, Entry<'o, Takes<A>, R>>, A);

type Takes<A> = fn(A);

impl<N, A: Arguments, R> Checked<'_, N, A, R> {
    /// Does nothing: the types are known.
    #[inline(always)]
    pub fn classify(self) -> Self {
        self
    }

    /// Sends the message, and panics if that fails. `T` is the written result type, if any.
    #[inline(always)]
    #[track_caller]
    pub fn send<T>(self) -> R
    where
        R: Is<T>,
        N: OnNil<R>,
    {
        match self.0.live {
            Some((to, entry)) => entry.send_to::<Panic>(to.target(), self.1),
            None => N::nil(),
        }
    }

    /// Sends the message.
    #[inline(always)]
    pub fn try_send<T>(self) -> Result<R, SendError>
    where
        R: Is<T>,
    {
        match self.0.live {
            Some((to, entry)) => entry.send_to::<Report>(to.target(), self.1),
            None => Err(self.0.name.nil_error()),
        }
    }
}

impl<N, A: Arguments, R> Checked<'_, N, A, R> {
    /// What `invocation!` does.
    ///
    /// # Errors
    /// As [`Invocation::keep`].
    pub fn keep<T>(self) -> Result<KeptInvocation, ArgumentError>
    where
        R: Is<T>,
    {
        let live = self.0.live.map(|(to, entry)| (to, entry.key));
        // SAFETY: the entry's key has the types `A`.
        unsafe { keep(live, self.0.name, self.1) }
    }
}

impl<N, S: sealed::Selector, A: Arguments, P: Kinds> Unchecked<'_, N, S, A, (), P> {
    /// What `invocation!` does.
    ///
    /// # Errors
    /// As [`Invocation::keep`].
    pub fn keep<T>(self) -> Result<KeptInvocation, ArgumentError>
    where
        (): Is<T>,
    {
        // SAFETY: `classify` built `P` from the types of `A`, one by one, and none is left.
        unsafe {
            keep(
                self.0.live.map(|(to, selector)| (to, selector.0.key::<P, ()>())),
                self.0.name,
                self.1,
            )
        }
    }
}

/// # Safety
/// The key's parameters have the types `A`.
unsafe fn keep<A: Arguments>(
    live: Option<(Destination<'_>, &'static Key)>,
    name: Name,
    arguments: A,
) -> Result<KeptInvocation, ArgumentError> {
    let Some((to, key)) = live else { return Ok(KeptInvocation::new(name.selector())) };
    let mut arguments = ManuallyDrop::new(arguments);
    let pointers = arguments.pointers();
    let mut invocation = Invocation::new(name.selector());
    invocation.set_target(to.target().receiver);
    // SAFETY: the arguments have the key's types, are given up, and outlast the invocation.
    unsafe {
        invocation
            .arguments
            .adopt(key.signature, Frame { arguments: pointers.as_ref(), result: ptr::null_mut() })
    };
    invocation.keep()
}

/// Holds a written result type to the declared one.
#[diagnostic::on_unimplemented(
    message = "the method returns `{Self}`, not `{T}`",
    note = "the receiver's type declares this message, so `=> ...` can be left out"
)]
pub trait Is<T> {}

#[diagnostic::do_not_recommend]
impl<T> Is<T> for T {}

/// An untyped message. The types of `A` are those described in `Done`, then those listed in `Todo`.
pub struct Unchecked<'o, N, S, A, Todo, Done>(
    Message<'o, N, Untyped<S>>,
    A,
    PhantomData<*mut (A, Todo, Done)>,
);

/// Method resolution prefers these to [`ClassifyOwned`], which would match them too.
macro_rules! classify {
    ($($borrow:ty => $kind:ident,)*) => {$(
        impl<'o, N, S, A, T: ?Sized + 'static, Todo, Done> Unchecked<'o, N, S, A, ($borrow, Todo), Done> {
            /// Describes the next argument as a borrow, of any lifetime.
            #[inline(always)]
            pub fn classify(self) -> Unchecked<'o, N, S, A, Todo, (Done, $kind<T>)> {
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

impl<'o, N, S, A, T: 'static, Todo, Done> ClassifyOwned
    for Unchecked<'o, N, S, A, (T, Todo), Done>
{
    type Next = Unchecked<'o, N, S, A, Todo, (Done, Owned<T>)>;

    #[inline(always)]
    fn classify(self) -> Self::Next {
        Unchecked(self.0, self.1, PhantomData)
    }
}

impl<N, S: sealed::Selector, A: Arguments, P: Kinds> Unchecked<'_, N, S, A, (), P> {
    /// Sends the message, and panics if that fails.
    #[inline(always)]
    #[track_caller]
    pub fn send<R: 'static>(self) -> R
    where
        N: OnNil<R>,
    {
        match self.0.live {
            Some((to, selector)) => Self::send_to::<Panic, R>(to.target(), &selector.0, self.1),
            None => N::nil(),
        }
    }

    /// Sends the message.
    #[inline(always)]
    pub fn try_send<R: 'static>(self) -> Result<R, SendError> {
        match self.0.live {
            Some((to, selector)) => Self::send_to::<Report, R>(to.target(), &selector.0, self.1),
            None => Err(self.0.name.nil_error()),
        }
    }

    #[inline(always)]
    #[track_caller]
    fn send_to<E: OnError<R>, R: 'static>(
        target: Target<'_>,
        selector: &S,
        arguments: A,
    ) -> E::Output {
        // SAFETY: `classify` built `P` from the types of `A`, one by one, and none is left.
        unsafe {
            let key = selector.key::<P, R>();
            target.send::<E, A, R>(key, target.probe(key), arguments)
        }
    }
}
