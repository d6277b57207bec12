//! Why a message was not delivered.

use std::error::Error;
use std::{fmt, ptr};

use super::blame::WHILE_IN_PATCH;
use super::destination::Destination;
use super::invocation::ArgumentError;
use crate::class::Class;
use crate::class::error::ClassError;
use crate::class::imp::Needs;
use crate::class::patched::PatchName;
use crate::class::roots::Proxy;
use crate::class::spellings::Spellings;
use crate::limits::MAX_HOPS;
use crate::object::header::{DETACHED_ADVICE, Object, WRONG_THREAD_ADVICE};
use crate::object::traits::ObjcClass;
use crate::types::selector::Sel;
use crate::types::signature::{Signature, write_signature};
use crate::types::ty::Type;
use crate::value::argument::Argument;
use crate::value::convert::ValueError;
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
    /// The message was forwarded more than [`MAX_HOPS`] times.
    TooManyHops,
    /// The method ran and returned `Err`, to a sender that takes its result as a
    /// [`Value`](crate::Value); or a [dynamic body](crate::Imp::dynamic) returned an error. That
    /// error is the [`source`](Error::source).
    Failed,
}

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
    pub(super) fn mismatch(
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

    fn write_unrecognized(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Failure { class, superclass, spellings, address, selector, cause, .. } = &*self.0;
        let receiver = if class.is_some_and(Class::is_metaclass) { "class" } else { "instance" };
        write!(f, "unrecognized selector sent to {receiver} {address:#x}")?;
        if let Some(subclass) = class.filter(|_| superclass.is_some()) {
            write!(f, " of `{subclass}`, by way of `super` or `original!`")?;
        }
        let advice = spellings.as_ref().and_then(|it| it.advice_on(*selector));
        if let Some(advice) = &advice {
            write!(f, "; {advice}")?;
        }
        let proxy = Proxy::DESCRIPTOR.attached();
        let is_proxy =
            class.is_some_and(|class| !class.is_metaclass() && Some(class.root()) == proxy);
        f.write_str(match cause {
            Cause::Unforwardable => {
                "; a result that borrows is never forwarded, nor are linked lifetimes; send the \
                 message to an object that has the method, or ask for an owned result"
            }
            _ if advice.is_some() => "",
            _ if superclass.is_some() => "; no superclass has the method, so leave that call out",
            _ if is_proxy => {
                "; the proxy did not forward it; check that its `Forward` hooks take this selector, \
                 and that its target is still alive"
            }
            _ => {
                "; if a category in another crate defines it, add `use that_crate as _;`, or the \
                 linker drops that crate"
            }
        })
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

impl fmt::Display for SendError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_cause(f)?;
        self.0.patch.map_or(Ok(()), |patch| write!(f, "{WHILE_IN_PATCH}{patch}`)"))
    }
}

impl SendError {
    fn write_cause(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Failure { class, superclass, selector, cause, .. } = &*self.0;
        match superclass.or(*class) {
            Some(class) => write!(f, "{}: ", class.label(selector))?,
            None => write!(f, "cannot send `{selector}`: ")?,
        }
        match cause {
            Cause::Unrecognized | Cause::Unforwardable => self.write_unrecognized(f),
            Cause::NoOriginal => f.write_str("`original!` found no method to call next"),
            Cause::NotPublic => f.write_str("the method is not `pub`, so it cannot be called by name"),
            Cause::Nil => f.write_str("the receiver is nil"),
            Cause::Detached => f.write_str(DETACHED_ADVICE),
            Cause::Deallocated => f.write_str(
                "the object has been deallocated; a `#[dealloc]` hook must not keep a handle to `self`",
            ),
            Cause::WrongThread => write!(f, "the receiver {WRONG_THREAD_ADVICE}"),
            Cause::ObjectOfOtherThread { index } => write!(f, "{} {WRONG_THREAD_ADVICE}", position(*index)),
            Cause::Class(error) => write!(f, "{error}"),
            Cause::Failed(error) => write!(f, "{error}"),
            Cause::Unfit { index, reason } => write!(f, "in {}, {reason}", position(*index)),
            Cause::Count { declared, given } => write!(
                f,
                "the method is `{declared}`; pass {} argument(s), not {given}",
                declared.parameters().len()
            ),
            Cause::UsedUp { index } => write!(
                f,
                "argument {index} has been used up, and cannot be cloned; pass it to the original only once"
            ),
            Cause::Linked { index } => write!(
                f,
                "the lifetime of argument {index} is linked to another; pass it to the original unchanged"
            ),
            Cause::InUse => write!(f, "{}", ArgumentError::InUse),
            Cause::Mismatch { declared, arguments, result } => {
                write!(f, "the method is `{declared}`, but the message is `")?;
                write_signature(f, arguments, *result)?;
                write!(f, "`; {}", mismatch_advice(declared, arguments, *result))
            }
            Cause::WrongObject { index, declared, found } => {
                let what = position(*index);
                let found = found.map_or("nil".into(), |class| Needs::KindOf(class).to_string());
                write!(f, "{what} must be `{declared}`, but is {found}")
            }
            Cause::WrongReceiver(needs) => write!(f, "the body needs {needs} as its receiver"),
            Cause::BorrowedResult => f.write_str(
                "a result that borrows is never forwarded or kept in an invocation; send the \
                 message directly, or have the method return an owned value",
            ),
            Cause::Consumed { index } => write!(
                f,
                "argument {index} was used up by an earlier invocation; clone it first, and set it again"
            ),
            Cause::NoResult { wanted } => write!(
                f,
                "the forwarding handler set no result, and the sender wants `{wanted}`; invoke the \
                 invocation, or call `set_result`"
            ),
            Cause::WrongResult { wanted, found } => {
                write!(f, "the forwarding handler's result is `{found}`, but the sender wants `{wanted}`")
            }
            Cause::TooManyHops => write!(
                f,
                "the message was forwarded more than {MAX_HOPS} times; check for objects that forward \
                 to each other"
            ),
        }
    }
}

fn position(index: Option<usize>) -> String {
    index.map_or("the result".into(), |index| format!("argument {index}"))
}

/// How to make a message match the method, starting with its first difference.
fn mismatch_advice(
    declared: &Signature,
    arguments: &[&'static Type],
    result: Option<&'static Type>,
) -> String {
    let write_it = format!("write the signature after the arguments: `; {declared}`");
    if declared.is_linked() {
        return "its lifetimes are linked, so use the typed method or write its exact signature"
            .into();
    }
    if arguments.len() != declared.parameters().len() {
        return format!("pass {} argument(s)", declared.parameters().len());
    }
    let differs = |a: &'static Type, b: &'static Type| {
        a != b && a.id != b.erased && a.handle().zip(b.handle()).is_none()
    };
    let mut pairs = arguments.iter().zip(declared.parameters()).enumerate();
    match (pairs.find(|(_, (sent, wanted))| differs(sent, wanted)), result) {
        (Some((index, (sent, wanted))), _) => {
            let may_be_literal = sent.is::<i32>() || sent.is::<f64>();
            if may_be_literal && wanted.is_number() {
                format!(
                    "argument {index} must be `{wanted}`, and is `{sent}`; write the suffix `{wanted}` for a bare number, and otherwise convert it"
                )
            } else if let Some(difference) = wanted.hidden_difference(sent) {
                format!("in argument {index}, {difference}; pass the method's type, or {write_it}")
            } else {
                format!("pass `{wanted}` as argument {index}, or {write_it}")
            }
        }
        (None, Some(wanted))
            if let Some(difference) = declared.result().hidden_difference(wanted) =>
        {
            format!("in the result, {difference}; ask for the method's type, or {write_it}")
        }
        (None, Some(_)) if !declared.result().borrows() => {
            format!("ask for the result as `=> {}`", declared.result())
        }
        (None, _) => write_it,
    }
}

debug_as_display!(SendError);
