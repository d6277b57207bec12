//! Results of the type `Result`, whose `Ok` becomes a [`Value`] and whose `Err` becomes an error.

use std::any::type_name;
use std::error::Error;
use std::fmt::{Debug, Display};

use super::codec::ValueCodec;
use super::convert::ValueError;
use super::returned::ReturnedError;
use super::type_ops::{Cloner, Show};
use super::{Opaque, Value};
use crate::types::ty::{Type, without_paths};
use crate::value::argument::Argument;

/// Moves the `Ok` or the `Err` out of a `Result`, if that has the type that this was made for.
pub(super) type Split =
    for<'s> fn(&'s mut Argument<'_>) -> Option<Result<Argument<'s>, Argument<'s>>>;

/// As [`Split`], but borrows the `Ok` or the `Err`.
type Peek = for<'s> fn(&'s Argument<'_>) -> Option<Result<Argument<'s>, Argument<'s>>>;

/// Converts an `Err`, if that has the type that this was made for.
pub(super) type ToError = fn(&mut Argument<'_>) -> Option<ReturnedError>;

/// What can be done with the type `Result<T, E>`.
#[derive(Clone, Copy)]
pub struct ResultOps {
    /// The type `T`.
    pub(super) ok: &'static Type,
    error_name: fn() -> &'static str,
    is_err: fn(&Argument<'_>) -> bool,
    split: Split,
    peek: Peek,
    /// Moves a `T` from the first argument to the second, as an `Ok`.
    wrap_ok: fn(&mut Argument<'_>, &mut Argument<'_>) -> Option<()>,
    // The rest depends on the traits of `T` and `E`.
    split_reference: Option<Split>,
    pub(super) ok_codec: Option<ValueCodec>,
    ok_cloner: Option<Cloner>,
    to_error: Option<ToError>,
    /// The best way to an error that needs only a reference to the `Err`.
    describe_error: Option<ToError>,
    pub(super) debug_ok: Option<Show>,
}

impl ResultOps {
    /// What works for every `T` and `E`.
    pub(super) const fn of<T: 'static, E: 'static>() -> Self {
        Self {
            ok: Type::of::<T>(),
            error_name: type_name::<E>,
            is_err: |result| result.is_err_of::<T, E>(),
            split: split::<T, E>,
            peek: |result| {
                let contents = result.get::<Result<T, E>>()?.as_ref();
                Some(contents.map(Argument::borrowed).map_err(Argument::borrowed))
            },
            wrap_ok: |ok, room| ok.take().map(|ok| room.put(Ok::<T, E>(ok))),
            split_reference: None,
            ok_codec: None,
            ok_cloner: None,
            to_error: None,
            describe_error: None,
            debug_ok: None,
        }
    }

    /// Adds to `basic` the answers of the other probes. In the array the best way comes first.
    pub const fn new(
        basic: Option<Self>,
        split_reference: Option<Split>,
        ok_cloner: Option<Cloner>,
        to_error: [Option<ToError>; 5],
        debug_ok: Option<Show>,
    ) -> Option<Self> {
        let Some(basic) = basic else { return None };
        let [_, _, by_reference @ ..] = to_error;
        let describe_error = first_some(&by_reference);
        let to_error = first_some(&to_error);
        Some(Self { split_reference, ok_cloner, to_error, describe_error, debug_ok, ..basic })
    }

    #[inline(never)]
    fn unwrap(&self, result: &mut Argument<'_>) -> Result<Value, ReturnedError> {
        let is_err = (self.is_err)(result);
        let convert = |contents: Result<Argument<'_>, Argument<'_>>| match contents {
            Ok(ok) => self.convert_ok(&ok),
            Err(error) => Err(self.convert_err(error)),
        };
        if let Some(contents) = (self.split)(result) {
            return convert(contents);
        }
        if let Some(contents) = self.split_reference.and_then(|split| split(result)) {
            return convert(contents);
        }
        // It borrows in a way that no function here can name, so its contents are out of reach.
        if is_err { Err(self.unreadable_error()) } else { Ok(result.to_value()) }
    }

    /// As [`unwrap`](Self::unwrap), but leaves the result as it is.
    fn unwrap_copy(&self, result: &Argument<'_>) -> Result<Value, ReturnedError> {
        if let Some(mut clone) = result.try_clone() {
            return self.unwrap(&mut clone);
        }
        match (self.peek)(result) {
            Some(Ok(ok)) => self.convert_ok(&ok),
            Some(Err(mut error)) => {
                let described = self.describe_error.and_then(|describe| describe(&mut error));
                Err(described.unwrap_or_else(|| self.unreadable_error()))
            }
            None if (self.is_err)(result) => Err(self.unreadable_error()),
            None => Ok(result.to_value()),
        }
    }

    fn convert_ok(&self, ok: &Argument<'_>) -> Result<Value, ReturnedError> {
        if let Some(codec) = ok.ty().codec().map(|(codec, _)| codec).or(self.ok_codec.as_ref()) {
            return (codec.read)(ok);
        }
        let clone = || Some(Value::Other((self.ok_cloner?.keep)(ok)?));
        Ok(ok.to_object().or_else(clone).unwrap_or_else(|| ok.to_opaque()))
    }

    /// Fills the vacant `room` with `value` as the `Ok`.
    pub(super) fn write_ok(
        &self,
        value: &Value,
        room: &mut Argument<'_>,
    ) -> Result<(), ValueError> {
        let clone = match (value, self.ok_cloner) {
            (Value::Other(opaque), Some(cloner)) => cloner.lend(opaque),
            _ => None,
        };
        let mut ok = clone.map_or_else(|| value.to_argument(self.ok), Ok)?;
        (self.wrap_ok)(&mut ok, room).ok_or_else(|| value.refusal(self.ok))
    }

    fn convert_err(&self, mut error: Argument<'_>) -> ReturnedError {
        if let Some(text) = error.get::<str>() {
            return ReturnedError::new(text);
        }
        let converted = self.to_error.and_then(|to_error| to_error(&mut error));
        converted.unwrap_or_else(|| self.unreadable_error())
    }

    fn unreadable_error(&self) -> ReturnedError {
        ReturnedError::new(format!("an error of the type `{}`", without_paths((self.error_name)())))
    }
}

pub(super) const fn first_some<T: Copy>(options: &[Option<T>]) -> Option<T> {
    match options {
        [] => None,
        [Some(first), ..] => Some(*first),
        [None, rest @ ..] => first_some(rest),
    }
}

fn split<'s, T: 'static, E: 'static>(
    result: &'s mut Argument<'_>,
) -> Option<Result<Argument<'s>, Argument<'s>>> {
    if let Some(owned) = result.take::<Result<T, E>>() {
        return Some(owned.map(Argument::new).map_err(Argument::new));
    }
    Some(result.take_result_with_text::<T>()?.map(Argument::new).map_err(Argument::borrowed))
}

pub(super) fn split_reference<'s, T: ?Sized + 'static, E: 'static>(
    result: &'s mut Argument<'_>,
) -> Option<Result<Argument<'s>, Argument<'s>>> {
    Some(result.take_result_of_reference::<T, E>()?.map(Argument::borrowed).map_err(Argument::new))
}

pub(super) fn shared_err<E>(error: &mut Argument<'_>) -> Option<ReturnedError>
where
    E: Into<Box<dyn Error + Send + Sync>> + 'static,
{
    error.take::<E>().map(ReturnedError::new)
}

pub(super) fn local_err<E>(error: &mut Argument<'_>) -> Option<ReturnedError>
where
    E: Into<Box<dyn Error>> + 'static,
{
    Some(ReturnedError::from_local(error.take::<E>()?.into()))
}

pub(super) fn displayed_err<E>(error: &mut Argument<'_>) -> Option<ReturnedError>
where
    E: Display + Send + Sync + 'static,
{
    let text = error.get::<E>()?.to_string();
    Some(with_text::<E>(text, error))
}

pub(super) fn debugged_err<E>(error: &mut Argument<'_>) -> Option<ReturnedError>
where
    E: Debug + Send + Sync + 'static,
{
    let text = format!("{:?}", error.get::<E>()?);
    Some(with_text::<E>(text, error))
}

/// An error that reads as `text`, and keeps the original unless that is only borrowed.
fn with_text<E: Send + Sync + 'static>(text: String, error: &mut Argument<'_>) -> ReturnedError {
    match error.take::<E>() {
        Some(error) => ReturnedError::from_value(text, error),
        None => ReturnedError::new(text),
    }
}

pub(super) fn local_debugged_err<E: Debug + 'static>(
    error: &mut Argument<'_>,
) -> Option<ReturnedError> {
    Some(ReturnedError::new(format!("{:?}", error.get::<E>()?)))
}

impl Argument<'_> {
    /// Whether this is the `Err` of a `Result` type that some method declares.
    #[inline]
    pub fn is_err(&self) -> bool {
        !self.ty().is::<()>() && self.ty().result_ops().is_some_and(|ops| (ops.is_err)(self))
    }

    /// As [`take_outcome`](Self::take_outcome), but leaves the result as it is. So an `Err` that is
    /// not `Clone` gives only its text.
    #[inline]
    pub(crate) fn peek_outcome(&self) -> Result<Value, ReturnedError> {
        let Some(ops) = self.ty().result_ops() else { return Ok(self.to_value_or_stand_in()) };
        match ops.unwrap_copy(self)? {
            Value::Other(Opaque { value: None, .. }) => Ok(Value::stand_in(ops.ok)),
            value => Ok(value),
        }
    }

    /// What a caller by name gets for this result. A `Result` is used up.
    #[inline]
    pub(crate) fn take_outcome(&mut self) -> Result<Value, ReturnedError> {
        if self.ty().is::<()>() {
            return Ok(Value::Nil);
        }
        if let Some((codec, _)) = self.ty().codec() {
            return (codec.read)(self);
        }
        match self.ty().result_ops() {
            Some(ops) => ops.unwrap(self),
            None => Ok(self.to_value()),
        }
    }
}
