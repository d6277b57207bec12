//! How an untyped send learns which of its arguments are borrows.
//!
//! A borrow and an owned value need different descriptions, and no trait can be implemented for
//! "every type but references". Method resolution can tell them apart: the macro calls `classify` once
//! for each argument, and the inherent methods for borrows are preferred to [`ClassifyOwned`].
//!
//! Soundness does not depend on which is chosen: described as owned, a borrow must be `'static`.

use std::marker::PhantomData;

use super::message::Message;
use crate::types::abi::Arguments;
use crate::types::ty::{MaybeShared, MaybeUnique, Owned, Shared, Unique};

/// An untyped message. The types of `A` are those described in `Done`, then those listed in `Todo`.
pub struct Unchecked<'o, N, A, Todo, Done> {
    pub(super) message: Message<'o, N, ()>,
    pub(super) arguments: A,
    progress: PhantomData<*mut (A, Todo, Done)>,
}

impl<'o, N> Message<'o, N, ()> {
    /// Adds the arguments, whatever they are.
    #[inline]
    pub fn with<A: Arguments>(self, arguments: A) -> Unchecked<'o, N, A, A::List, ()> {
        Unchecked { message: self, arguments, progress: PhantomData }
    }
}

macro_rules! borrows {
    ($($borrow:ty => $kind:ident,)*) => {$(
        impl<'o, N, A, T: ?Sized + 'static, Todo, Done> Unchecked<'o, N, A, ($borrow, Todo), Done> {
            /// Describes the next argument as a borrow, of any lifetime.
            #[inline]
            pub fn classify(self) -> Unchecked<'o, N, A, Todo, (Done, $kind<T>)> {
                Unchecked { message: self.message, arguments: self.arguments, progress: PhantomData }
            }
        }
    )*};
}

borrows! {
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
        Unchecked { message: self.message, arguments: self.arguments, progress: PhantomData }
    }
}
