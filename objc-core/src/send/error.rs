//! Why a message was not delivered.

use std::error::Error;
use std::{fmt, ptr};

use super::fast::Target;
use crate::class::Class;
use crate::class::error::ClassError;
use crate::class::imp::Needs;
use crate::limits::MAX_HOPS;
use crate::object::header::DETACHED_ADVICE;
use crate::types::selector::Sel;
use crate::types::signature::{Signature, write_signature};
use crate::types::ty::Type;
use crate::value::returned::ReturnedError;

/// A message could not be delivered, or its result could not be returned.
///
/// It records the facts and builds its text only when shown, so failing is cheap.
#[doc(alias = "NSInvalidArgumentException")]
#[derive(Clone)]
pub struct SendError(Box<Failure>);

#[derive(Clone)]
struct Failure {
    class: Option<Class>,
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
    /// A forwarding handler set no result, or one of another type.
    WrongResult,
    /// The message was forwarded more than [`MAX_HOPS`] times.
    TooManyHops,
    /// The method ran and returned `Err`, to a sender that takes its result as a
    /// [`Value`](crate::Value). That error is the [`source`](Error::source).
    Failed,
}

#[derive(Clone)]
pub(crate) enum Cause {
    Unrecognized,
    NoOriginal,
    Unforwardable,
    Nil,
    Detached,
    Deallocated,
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
}

impl SendError {
    #[cold]
    pub(crate) fn new(target: Target<'_>, selector: Sel, cause: Cause) -> Self {
        let address = ptr::from_ref(target.receiver).addr();
        Self(Box::new(Failure { class: target.receiver.isa().class(), address, selector, cause }))
    }

    #[cold]
    pub(crate) fn nil(selector: Sel) -> Self {
        Self(Box::new(Failure { class: None, address: 0, selector, cause: Cause::Nil }))
    }

    #[cold]
    #[track_caller]
    pub(crate) fn raise(self) -> ! {
        panic!("{self}")
    }

    /// What went wrong.
    pub fn kind(&self) -> SendErrorKind {
        match self.0.cause {
            Cause::Unrecognized | Cause::NoOriginal => SendErrorKind::Unrecognized,
            Cause::Nil => SendErrorKind::Nil,
            Cause::Detached => SendErrorKind::Detached,
            Cause::Deallocated => SendErrorKind::Deallocated,
            Cause::Class(_) => SendErrorKind::ClassUnusable,
            Cause::Mismatch { .. } => SendErrorKind::Mismatch,
            Cause::WrongObject { .. } | Cause::WrongReceiver(_) => SendErrorKind::WrongClass,
            Cause::BorrowedResult | Cause::Unforwardable => SendErrorKind::BorrowedResult,
            Cause::Consumed { .. } => SendErrorKind::Consumed,
            Cause::NoResult { .. } | Cause::WrongResult { .. } => SendErrorKind::WrongResult,
            Cause::TooManyHops => SendErrorKind::TooManyHops,
            Cause::Failed(_) => SendErrorKind::Failed,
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
        let Failure { class, address, selector, .. } = *self.0;
        let receiver = if class.is_some_and(Class::is_metaclass) { "class" } else { "instance" };
        write!(f, "unrecognized selector sent to {receiver} {address:#x}")?;
        match class.and_then(|class| class.advice_on(selector)) {
            Some(advice) => write!(f, "; {advice}"),
            None => f.write_str(
                "; if a category in another crate defines it, add `use that_crate as _;`, or the \
                 linker drops that crate",
            ),
        }
    }
}

impl Error for SendError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(&**self.returned()?)
    }
}

impl fmt::Display for SendError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Failure { class, selector, cause, .. } = &*self.0;
        match class {
            Some(class) => write!(f, "{}: ", class.label(selector))?,
            None => write!(f, "cannot send `{selector}`: ")?,
        }
        match cause {
            Cause::Unrecognized => self.write_unrecognized(f),
            Cause::Unforwardable => {
                self.write_unrecognized(f)?;
                f.write_str(" (a result that borrows is never forwarded, nor are linked lifetimes)")
            }
            Cause::NoOriginal => f.write_str("`original!` found no method to call next"),
            Cause::Nil => f.write_str("the receiver is nil"),
            Cause::Detached => f.write_str(DETACHED_ADVICE),
            Cause::Deallocated => f.write_str(
                "the object has been deallocated; a `#[dealloc]` hook must not keep a handle to `self`",
            ),
            Cause::Class(error) => error.fmt(f),
            Cause::Failed(error) => error.fmt(f),
            Cause::Mismatch { declared, arguments, result } => {
                write!(f, "the method is `{declared}`, but the message is `")?;
                write_signature(f, arguments, *result)?;
                write!(f, "`; {}", mismatch_advice(declared, arguments, *result))
            }
            Cause::WrongObject { index, declared, found } => {
                let what = index.map_or("the result".into(), |index| format!("argument {index}"));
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
            let (is_integer, is_float) = (sent.is::<i32>(), sent.is::<f64>());
            if (is_integer || is_float) && wanted.is_number() {
                format!("give argument {index} its type: write `2{wanted}` for a bare `2`")
            } else if sent.to_string() == wanted.to_string() {
                format!(
                    "argument {index} must be `{}`, not `{}`",
                    wanted.full_name(),
                    sent.full_name()
                )
            } else {
                format!("pass `{wanted}` as argument {index}, or {write_it}")
            }
        }
        (None, Some(_)) if !declared.result().borrows() => {
            format!("ask for the result as `=> {}`", declared.result())
        }
        (None, _) => write_it,
    }
}

debug_as_display!(SendError);
