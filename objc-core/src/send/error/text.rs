//! The text of a [`SendError`], which names the cause and the fix.

use std::fmt;

use super::{Cause, Failure, SendError};
use crate::class::Class;
use crate::class::imp::Needs;
use crate::class::roots::Proxy;
use crate::limits::MAX_HOPS;
use crate::object::header::{DETACHED_ADVICE, WRONG_THREAD_ADVICE};
use crate::object::traits::ObjcClass;
use crate::send::blame::WHILE_IN_PATCH;
use crate::send::invocation::ArgumentError;
use crate::types::signature::{Signature, write_signature};
use crate::types::ty::Type;

impl fmt::Display for SendError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_cause(f)?;
        self.0.patch.map_or(Ok(()), |patch| write!(f, "{WHILE_IN_PATCH}{patch}`)"))
    }
}

impl SendError {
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
        let proxy = Proxy::DESCRIPTOR.registered();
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
