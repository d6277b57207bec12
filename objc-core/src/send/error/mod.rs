//! Why a message was not delivered.

mod cause;
mod text;

use std::error::Error;
use std::ptr;

pub(crate) use self::cause::Cause;
use super::destination::Destination;
use crate::class::Class;
use crate::class::patched::PatchName;
use crate::class::spellings::Spellings;
use crate::object::header::Object;
use crate::types::selector::Sel;
use crate::value::returned::ReturnedError;

/// A message could not be delivered, or its result could not be returned.
///
/// It records the facts and builds its text only when shown, so failing is cheap.
#[doc(alias = "NSInvalidArgumentException")]
#[derive(Clone)]
pub struct SendError(Box<Failure>);

#[derive(Clone)]
struct Failure {
    /// The receiver's class.
    class: Option<Class>,
    /// The class in which the search began, if that is not the receiver's.
    superclass: Option<Class>,
    /// What the class had, if the cause is that it had no such method.
    spellings: Option<Spellings>,
    /// The innermost patch that was running.
    patch: Option<PatchName>,
    address: usize,
    selector: Sel,
    cause: Cause,
}

/// The kinds of [`SendError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SendErrorKind {
    /// The receiver has no method for the selector, and did not forward the message.
    Unrecognized,
    /// The receiver is `None` or a dead [`Weak`](crate::Weak).
    Nil,
    /// The receiver, or an argument, is a value that is not inside an [`Id`](crate::Id).
    Detached,
    /// The receiver's `#[dealloc]` hooks have run.
    Deallocated,
    /// The receiver, or an argument, is a local object of another thread.
    WrongThread,
    /// Start-up or the class's `#[initialize]` failed.
    ClassUnusable,
    /// The types that were sent are not those that the method declares.
    Mismatch,
    /// An argument, the result or the receiver is not of the class that is needed.
    WrongClass,
    /// The message would have to be forwarded or invoked, and its result borrows.
    BorrowedResult,
    /// An owned argument was used up by an earlier invocation.
    Consumed,
    /// A forwarding handler or a [dynamic body](crate::Imp::dynamic) gave no result, or one that does
    /// not fit.
    WrongResult,
    /// The message was forwarded more than [`MAX_HOPS`](crate::limits::MAX_HOPS) times.
    TooManyHops,
    /// The method ran and returned `Err`, to a sender that takes its result as a
    /// [`Value`](crate::Value); or a [dynamic body](crate::Imp::dynamic) returned an error. That
    /// error is the [`source`](Error::source).
    Failed,
}

impl SendError {
    #[cold]
    pub(crate) fn new(destination: Destination<'_>, selector: Sel, cause: Cause) -> Self {
        let receiver = destination.receiver();
        Self(Box::new(Failure {
            class: receiver.table().class(),
            superclass: destination.table().class().filter(|_| destination.is_super()),
            spellings: None,
            patch: None,
            address: ptr::from_ref(receiver).addr(),
            selector,
            cause,
        }))
    }

    /// The failure of a body that has returned `error`, which may be this very message's already.
    #[cold]
    pub(super) fn of_body(
        receiver: &Object,
        selector: Sel,
        error: Box<dyn Error + Send + Sync>,
    ) -> Self {
        let address = ptr::from_ref(receiver).addr();
        let error = match error.downcast::<Self>() {
            Ok(own) if own.0.address == address && own.0.selector == selector => return *own,
            Ok(other) => other,
            Err(other) => other,
        };
        Self::new(Destination::of(receiver), selector, Cause::Failed(ReturnedError::new(error)))
    }

    /// As [`new`](Self::new), where the class has no method for `selector`.
    #[cold]
    pub(super) fn unrecognized(destination: Destination<'_>, selector: Sel, cause: Cause) -> Self {
        let mut error = Self::new(destination, selector, cause);
        error.0.spellings = destination.table().class().map(Class::spellings);
        error
    }

    /// A handler knows only the receiver, so where it rejects a send to `super`, this names the class
    /// that was searched.
    pub(super) fn attributed_to(self, destination: Destination<'_>, selector: Sel) -> Self {
        let is_rejection = matches!(self.0.cause, Cause::Unrecognized)
            && self.0.address == ptr::from_ref(destination.receiver()).addr()
            && self.0.selector == selector;
        if is_rejection && destination.is_super() {
            Self::unrecognized(destination, selector, Cause::Unrecognized)
        } else {
            self
        }
    }

    #[cold]
    pub(crate) fn nil(selector: Sel) -> Self {
        let cause = Cause::Nil;
        Self(Box::new(Failure {
            class: None,
            superclass: None,
            spellings: None,
            patch: None,
            address: 0,
            selector,
            cause,
        }))
    }

    #[cold]
    #[track_caller]
    pub(crate) fn raise(self) -> ! {
        panic!("{self}")
    }

    #[cold]
    pub(super) fn in_patch(mut self, patch: PatchName) -> Self {
        self.0.patch.get_or_insert(patch);
        self
    }

    /// The name of the innermost [`Patch`](crate::Patch) that was running when the message failed.
    pub fn patch(&self) -> Option<&'static str> {
        self.0.patch.map(PatchName::as_str)
    }

    /// What went wrong.
    pub fn kind(&self) -> SendErrorKind {
        match self.0.cause {
            Cause::Unrecognized | Cause::NoOriginal | Cause::NotPublic => {
                SendErrorKind::Unrecognized
            }
            Cause::Nil => SendErrorKind::Nil,
            Cause::Detached => SendErrorKind::Detached,
            Cause::Deallocated => SendErrorKind::Deallocated,
            Cause::WrongThread | Cause::ObjectOfOtherThread { .. } => SendErrorKind::WrongThread,
            Cause::Class(_) => SendErrorKind::ClassUnusable,
            Cause::Mismatch { .. } => SendErrorKind::Mismatch,
            Cause::WrongObject { .. } | Cause::WrongReceiver(_) => SendErrorKind::WrongClass,
            Cause::BorrowedResult | Cause::Unforwardable => SendErrorKind::BorrowedResult,
            Cause::Consumed { .. } => SendErrorKind::Consumed,
            Cause::NoResult { .. } | Cause::WrongResult { .. } => SendErrorKind::WrongResult,
            Cause::TooManyHops => SendErrorKind::TooManyHops,
            Cause::Failed(_) => SendErrorKind::Failed,
            Cause::Unfit { index: None, .. } => SendErrorKind::WrongResult,
            Cause::Unfit { .. } | Cause::Count { .. } | Cause::Linked { .. } => {
                SendErrorKind::Mismatch
            }
            Cause::UsedUp { .. } | Cause::InUse => SendErrorKind::Consumed,
        }
    }

    /// The `Err` that the method returned, if the kind is [`Failed`](SendErrorKind::Failed).
    pub fn returned(&self) -> Option<&ReturnedError> {
        if let Cause::Failed(error) = &self.0.cause { Some(error) } else { None }
    }

    /// The message's selector.
    pub fn selector(&self) -> Sel {
        self.0.selector
    }

    /// The class of the receiver at which the message failed; a metaclass if that was a class.
    pub fn class(&self) -> Option<Class> {
        self.0.class
    }
}

impl Error for SendError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        match &self.0.cause {
            Cause::Failed(error) | Cause::Unfit { reason: error, .. } => Some(&**error),
            Cause::Class(error) => Some(error),
            _ => None,
        }
    }
}

debug_as_display!(SendError);
