//! Why part of an invocation could not be reached.

use std::any::type_name;

use crate::types::ty::{Type, without_paths};
use crate::value::argument::Argument;
use crate::value::returned::ReturnedError;

/// An [`Invocation`](crate::Invocation)'s argument or result could not be read, set or kept.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ArgumentError {
    /// There is no such argument.
    #[error("there is no argument {index}: the message has {count}, counted from 0")]
    OutOfRange {
        /// The index that was asked for.
        index: usize,
        /// How many arguments there are.
        count: usize,
    },

    /// The value has another type.
    #[error("the value is `{found}`, not `{wanted}`")]
    WrongType {
        /// The name of the type that was asked for.
        wanted: String,
        /// The value's type.
        found: &'static Type,
    },

    /// An owned value has been taken, or passed to a method.
    #[error("the value has been used up; clone it before invoking, and set it again")]
    Consumed,

    /// Nothing has been invoked successfully, and no result has been set.
    #[error("there is no result; invoke the invocation, or call `set_result`")]
    NoResult,

    /// A [`DynamicCall`](crate::DynamicCall) has lent its arguments or its result out.
    #[error(
        "the call's arguments or result are in use; drop their guard, or let the original return, first"
    )]
    InUse,

    /// A [`Value`](crate::Value) does not fit. The source is a [`ValueError`](crate::ValueError).
    #[error("{0}")]
    Unfit(#[source] ReturnedError),

    /// The result is an `Err`, which is the source.
    #[error("{0}")]
    Failed(#[source] ReturnedError),

    /// The argument cannot outlive its sender.
    #[error(
        "argument {index} is `{found}`, which cannot be kept: it must be an object, or a value or \
         shared reference that is `Clone + Send + Sync` and that some method declares; for a local \
         target, `Clone` is enough"
    )]
    NotKeepable {
        /// The argument's index.
        index: usize,
        /// Its type.
        found: &'static Type,
    },
}

debug_as_display!(ArgumentError);

#[cold]
pub(crate) fn unreadable<T: ?Sized>(argument: &Argument<'_>) -> ArgumentError {
    if argument.is_available() { wrong_type::<T>(argument.ty()) } else { ArgumentError::Consumed }
}

pub(crate) fn wrong_type<T: ?Sized>(found: &'static Type) -> ArgumentError {
    ArgumentError::WrongType { wanted: without_paths(type_name::<T>()), found }
}
