//! Why a call by name failed.

use std::error::Error;
use std::fmt;

use super::hint::Hint;
use crate::{Class, Sel, SendError, Signature, ValueError};

/// A call by name did not happen, or its method failed.
#[derive(Clone)]
#[non_exhaustive]
pub enum CallError {
    /// The receiver has no method of that name.
    Unknown {
        /// The receiver's class.
        class: Class,
        /// The name that was asked for.
        name: String,
        /// What may have been meant.
        hint: Hint,
    },

    /// The method is not declared `pub`.
    NotPublic {
        /// The receiver's class.
        class: Class,
        /// The method's selector.
        selector: Sel,
    },

    /// The method takes another number of arguments.
    Count {
        /// The method's selector.
        selector: Sel,
        /// The method's signature.
        signature: &'static Signature,
        /// How many arguments were given.
        given: usize,
    },

    /// The name is the first keyword of two methods that take this many arguments.
    Ambiguous {
        /// One method's selector.
        first: Sel,
        /// The other's.
        second: Sel,
    },

    /// An argument does not fit its parameter.
    Argument {
        /// The method's selector.
        selector: Sel,
        /// The argument's index, from 0.
        index: usize,
        /// Why not.
        reason: Box<ValueError>,
    },

    /// The message was not delivered, or the method [returned `Err`](SendError::returned).
    Send(SendError),
}

impl fmt::Display for CallError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown { class, name, hint } => {
                write!(f, "`{class}` has no method {name:?}")?;
                hint.write(f, name)
            }
            Self::NotPublic { class, selector } => write!(
                f,
                "the method `{selector}` of `{class}` is not `pub`, so it cannot be called by name"
            ),
            Self::Count { selector, signature, given } => {
                let wanted = signature.parameters().len();
                write!(
                    f,
                    "`{selector}` is `{signature}`: it takes {wanted} argument(s), not {given}"
                )
            }
            Self::Ambiguous { first, second } => {
                write!(f, "both `{first}` and `{second}` fit; write the whole selector")
            }
            Self::Argument { selector, index, reason } => {
                write!(f, "argument {index} of `{selector}`: {reason}")
            }
            Self::Send(error) => error.fmt(f),
        }
    }
}

debug_as_display!(CallError);

// By hand, because a derived `source` would be the box, and could not be downcast to what it holds.
impl Error for CallError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        match self {
            Self::Argument { reason, .. } => Some(&**reason),
            Self::Send(error) => error.source(),
            _ => None,
        }
    }
}

impl From<SendError> for CallError {
    fn from(error: SendError) -> Self {
        Self::Send(error)
    }
}
