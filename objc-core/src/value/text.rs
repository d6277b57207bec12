//! Reading a [`Value`] from text, as people type it.
//!
//! Text that spells a number fits a type exactly if that number does.

use std::error::Error;
use std::fmt::Display;
use std::str::FromStr;

use super::convert::ValueError;
use super::returned::ReturnedError;
use super::{Value, literal};
use crate::class::Class;
use crate::types::selector::Sel;
use crate::types::ty::Type;

impl Type {
    /// Reads a value for a parameter of this type from `text`.
    ///
    /// | Type | Text |
    /// |-|-|
    /// | A number | `-7`, `1_000`, `0x1F`, `0o17`, `0b101`, `2.0` or `1e3`, if that number [fits](Value) |
    /// | `bool` | `true`, `yes` or `on`, and `false`, `no` or `off`, in any case |
    /// | `Option<T>` | `nil`, or a `T`; if it is no `T`, also `none` or `null`, in any case |
    /// | A collection, a struct or an enum | `[1, 2]` or `{x: 1, y: 2}`, [as for a `Value`](Value#impl-FromStr-for-Value) |
    /// | Any other | What its `FromStr` takes |
    ///
    /// Space around the text is ignored unless the type is text.
    ///
    /// # Errors
    /// If the text is not valid for the type, or the type cannot be parsed.
    pub fn parse(&'static self, text: &str) -> Result<Value, ValueError> {
        let inner = self.type_ops().and_then(|it| it.codec?.inner);
        let is_optional = inner.is_some() || self.handle().is_some_and(|it| it.optional);
        if is_optional && text.trim() == "nil" {
            return Ok(Value::Nil);
        }
        let parsed = match inner {
            Some(inner) if inner.type_ops().is_some() || !self.shape().has_elements() => {
                inner.parse(text)
            }
            Some(_) => self.parse_plain(text),
            None => self.parse_plain(text),
        };
        if parsed.is_err() && is_optional && is_one_of(text.trim(), &["nil", "none", "null"]) {
            return Ok(Value::Nil);
        }
        parsed
    }

    /// As [`parse`](Self::parse), for a type that is no `Option`.
    fn parse_plain(&'static self, text: &str) -> Result<Value, ValueError> {
        let as_text = Value::from(text);
        if self.handle().is_none() && as_text.to_argument(self).is_ok() {
            return Ok(as_text);
        }
        let invalid = |reason| ValueError::Invalid { text: text.to_owned(), wanted: self, reason };
        if let Some(parse) = self.type_ops().and_then(|it| it.parse) {
            return parse(text.trim()).map_err(invalid);
        }
        if self.shape().has_elements() {
            let value = literal::parse_for(self, text)?;
            value.to_argument(self).map_err(|reason| invalid(ReturnedError::new(reason)))?;
            return Ok(value);
        }
        if !self.is::<Sel>() && !self.is::<Class>() {
            return Err(ValueError::NotParsable(self));
        }
        let name = Value::from(text.trim());
        if name.to_argument(self).is_err() {
            return Err(invalid(ReturnedError::new("nothing has that name")));
        }
        Ok(name)
    }
}

fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Parses with the type's `FromStr`, and keeps its error.
pub(super) fn from_str<T>(text: &str) -> Result<Value, ReturnedError>
where
    T: FromStr<Err: Into<Box<dyn Error + Send + Sync>>> + Clone + Send + Sync + 'static,
{
    text.parse::<T>().map(Value::new).map_err(ReturnedError::new)
}

/// Parses with the type's `FromStr`, and keeps the text of its error.
pub(super) fn from_str_displayed<T>(text: &str) -> Result<Value, ReturnedError>
where
    T: FromStr<Err: Display> + Clone + Send + Sync + 'static,
{
    text.parse::<T>().map(Value::new).map_err(|error| ReturnedError::new(error.to_string()))
}

pub(super) fn boolean(text: &str) -> Result<Value, ReturnedError> {
    if is_one_of(text, &["true", "yes", "on"]) {
        Ok(Value::Bool(true))
    } else if is_one_of(text, &["false", "no", "off"]) {
        Ok(Value::Bool(false))
    } else {
        from_str::<bool>(text)
    }
}

pub(super) fn integer<T>(text: &str) -> Result<Value, ReturnedError>
where
    T: FromStr<Err: Error + Send + Sync> + Clone + Send + Sync + 'static,
{
    let Some(number) = Numeral::new(text) else { return from_str::<T>(text) };
    match number.exact_integer() {
        Some(whole) if whole.to::<T>().is_ok() => Ok(whole),
        // `FromStr` says whether the number is too large or too small.
        Some(whole) if !number.is_negative || "-1".parse::<T>().is_ok() => {
            from_str::<T>(&whole.to_string())
        }
        _ => Err(ReturnedError::new("it is not a whole number within the type's range")),
    }
}

pub(super) fn float<T>(text: &str) -> Result<Value, ReturnedError>
where
    T: FromStr<Err: Error + Send + Sync> + Clone + Send + Sync + 'static,
{
    let Some(number) = Numeral::new(text) else { return from_str::<T>(text) };
    if !number.has_point_or_exponent()
        && let Some(whole) = number.exact_integer()
    {
        let inexact = "the type cannot hold that integer exactly; write it with `.0` to round it";
        return whole.to::<T>().map(Value::new).map_err(|_| ReturnedError::new(inexact));
    }
    let sign = if number.is_negative { "-" } else { "" };
    if number.radix == 10
        && let nearest @ Value::Float(float) = from_str::<T>(&format!("{sign}{}", number.digits))?
        && float.is_finite()
    {
        return Ok(nearest);
    }
    Err(ReturnedError::new("it is beyond the type's range"))
}

/// The number that `text` spells, whatever its type is to be.
pub(super) fn number(text: &str) -> Option<Value> {
    let numeral = Numeral::new(text)?;
    let whole = numeral.exact_integer().filter(|_| !numeral.has_point_or_exponent());
    whole.or_else(|| float::<f64>(text).ok())
}

/// The text of a finite number, taken apart.
struct Numeral {
    is_negative: bool,
    radix: u32,
    /// What follows the sign and the radix's prefix, in lower case and with no underscores.
    digits: String,
}

impl Numeral {
    fn new(text: &str) -> Option<Self> {
        const MINUS_SIGNS: [char; 2] = ['-', '\u{2212}'];

        let is_negative = text.starts_with(MINUS_SIGNS);
        let unsigned = text.strip_prefix(MINUS_SIGNS).or(text.strip_prefix('+')).unwrap_or(text);
        let unsigned = unsigned.to_ascii_lowercase();
        let (radix, digits) = match unsigned.split_at_checked(2) {
            Some(("0x", digits)) => (16, digits),
            Some(("0o", digits)) => (8, digits),
            Some(("0b", digits)) => (2, digits),
            _ => (10, unsigned.as_str()),
        };
        let digits = digits.replace('_', "");
        let is_valid = if radix == 10 {
            let starts_well = unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.');
            starts_well && digits.parse::<f64>().is_ok()
        } else {
            !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix))
        };
        is_valid.then_some(Self { is_negative, radix, digits })
    }

    fn has_point_or_exponent(&self) -> bool {
        self.radix == 10 && self.digits.contains(['.', 'e'])
    }

    /// The number, if it is whole and some integer type holds it. No float is involved, since that
    /// would round `9007199254740993.0` and `1e30`.
    fn exact_integer(&self) -> Option<Value> {
        let magnitude = match self.radix {
            10 => whole_decimal(&self.digits)?,
            radix => u128::from_str_radix(&self.digits, radix).ok()?,
        };
        if self.is_negative {
            0_i128.checked_sub_unsigned(magnitude).map(Value::Int)
        } else {
            Some(magnitude.into())
        }
    }
}

/// The value of a decimal such as `12`, `2.0` or `1.5e3`, if it is whole and a `u128` holds it.
fn whole_decimal(text: &str) -> Option<u128> {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (before_point, after_point) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [before_point, after_point].concat();
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Some(0);
    }
    let shift = before_point.len() as i64 - significant.len() as i64;
    let zeros = exponent.parse::<i64>().ok()?.checked_add(shift)?;
    let scale = 10_u128.checked_pow(zeros.try_into().ok()?)?;
    significant.parse::<u128>().ok()?.checked_mul(scale)
}
