//! [`Cause`]: what a failed send records about its failure.

use crate::class::Class;
use crate::class::error::ClassError;
use crate::class::imp::Needs;
use crate::types::signature::Signature;
use crate::types::ty::Type;
use crate::value::argument::Argument;
use crate::value::convert::ValueError;
use crate::value::returned::ReturnedError;

#[derive(Clone)]
pub(crate) enum Cause {
    Unrecognized,
    NoOriginal,
    NotPublic,
    Unforwardable,
    Nil,
    Detached,
    Deallocated,
    WrongThread,
    /// `index` is `None` for the result.
    ObjectOfOtherThread {
        index: Option<usize>,
    },
    Class(ClassError),
    Mismatch {
        declared: &'static Signature,
        arguments: Vec<&'static Type>,
        result: Option<&'static Type>,
    },
    /// `index` is `None` for the result, and `found` is `None` for nil.
    WrongObject {
        index: Option<usize>,
        declared: &'static Type,
        found: Option<Class>,
    },
    WrongReceiver(Needs),
    BorrowedResult,
    Consumed {
        index: usize,
    },
    NoResult {
        wanted: &'static Type,
    },
    WrongResult {
        wanted: &'static Type,
        found: &'static Type,
    },
    TooManyHops,
    Failed(ReturnedError),
    /// A value does not fit a parameter, or the result if `index` is `None`.
    Unfit {
        index: Option<usize>,
        reason: ReturnedError,
    },
    Count {
        declared: &'static Signature,
        given: usize,
    },
    // The rest are mistakes in the call that a dynamic body makes to its original.
    UsedUp {
        index: usize,
    },
    Linked {
        index: usize,
    },
    InUse,
}

impl Cause {
    #[cold]
    pub(crate) fn unfit(index: Option<usize>, reason: ValueError) -> Self {
        Self::Unfit { index, reason: ReturnedError::new(reason) }
    }

    /// A method that is `declared` cannot take these arguments, or give the `wanted` result.
    #[cold]
    pub(in crate::send) fn mismatch(
        arguments: &[Argument<'_>],
        wanted: Option<&'static Type>,
        declared: &'static Signature,
    ) -> Self {
        // An object that fits is shown as declared, so that it does not look like the mistake.
        let shown = |(index, argument): (usize, &Argument<'_>)| {
            let fits = |parameter: &&'static Type| {
                let handle = parameter.handle().filter(|handle| handle.tests_class_only());
                handle
                    .zip(argument.object())
                    .is_some_and(|(handle, object)| handle.can_hold(object))
            };
            declared.parameters().get(index).copied().filter(fits).unwrap_or(argument.ty())
        };
        let arguments = arguments.iter().enumerate().map(shown).collect();
        Self::Mismatch { declared, arguments, result: wanted }
    }
}
