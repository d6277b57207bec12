//! Between [`Value`]s, text, and arguments of a declared [`Type`].

use std::fmt;

use super::abilities::{Abilities, Carrier, IsCopy, Natural};
use super::{Opaque, Value};
use crate::class::Class;
use crate::object::header::Object;
use crate::object::traits::ObjectType;
use crate::send::argument::Argument;
use crate::send::error::SendError;
use crate::types::selector::Sel;
use crate::types::ty::Type;

/// A [`Value`], or text, cannot become the type that is needed.
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ValueError {
    /// The value is of another kind, or is a number that the type cannot hold exactly.
    #[error("{value:?} does not fit the type `{wanted}`")]
    Unfit {
        /// The value.
        value: Value,
        /// The type.
        wanted: &'static Type,
    },

    /// The type's `FromStr` refused the text.
    #[error("{text:?} is not a valid `{wanted}`: {reason}")]
    Invalid {
        /// The text.
        text: String,
        /// The type.
        wanted: &'static Type,
        /// What `FromStr` said.
        reason: String,
    },

    /// The type cannot be read from text.
    #[error(
        "a `{0}` cannot be read from text; that takes `FromStr + Clone + Send + Sync`, with an error that is `Display`"
    )]
    NotParsable(&'static Type),
}

debug_as_display!(ValueError);

impl Type {
    /// This type's abilities, and whether it is the reference of the pair that they describe.
    #[inline]
    fn abilities_by_form(&'static self) -> Option<(&'static Abilities, bool)> {
        self.abilities().map(|abilities| (abilities, abilities.ids[0] != self.id))
    }

    pub(super) fn carrier(&'static self) -> Option<Carrier> {
        let (abilities, by_reference) = self.abilities_by_form()?;
        abilities.carriers[usize::from(by_reference)]
    }

    #[inline]
    pub(crate) fn is_copy(&'static self) -> bool {
        self.abilities().is_some_and(|abilities| abilities.copy == Some(IsCopy(self.id)))
    }

    /// What a send to nil returns as this type, if that is known.
    pub(crate) fn nil(&'static self) -> Option<Argument<'static>> {
        let default = || Some(self.abilities()?.default?()).filter(|default| default.ty() == self);
        Argument::checked_handle(self, None).or_else(default)
    }

    /// Reads a value for a parameter of this type from `text`, with the type's `FromStr`.
    ///
    /// For an `Option`, `nil` is `None`. Space around the text is ignored unless the type is text.
    ///
    /// # Errors
    /// If the text is not valid for the type, or the type cannot be parsed.
    pub fn parse(&'static self, text: &str) -> Result<Value, ValueError> {
        let abilities = self.abilities();
        let inner = abilities.and_then(|it| it.natural?.inner);
        if text.trim() == "nil" && (inner.is_some() || self.handle().is_some_and(|it| it.optional))
        {
            return Ok(Value::Nil);
        }
        if let Some(inner) = inner {
            return inner.parse(text);
        }
        let as_text = Value::from(text);
        if self.handle().is_none() && as_text.to_argument(self).is_ok() {
            return Ok(as_text);
        }
        let invalid = |reason| ValueError::Invalid { text: text.to_owned(), wanted: self, reason };
        match abilities.and_then(|it| it.parse) {
            Some(parse) => parse(text.trim()).map_err(invalid),
            None if self.is::<Sel>() || self.is::<Class>() => {
                let trimmed = Value::from(text.trim());
                let exists = trimmed.to_argument(self).is_ok();
                if exists { Ok(trimmed) } else { Err(invalid("nothing has that name".into())) }
            }
            None => Err(ValueError::NotParsable(self)),
        }
    }
}

impl Argument<'_> {
    /// A copy of this argument. Where its type is not `Clone + Send + Sync`, or no method declares
    /// it, that is an [`Opaque`] that holds only the type.
    #[inline]
    pub fn to_value(&self) -> Value {
        match self.natural() {
            Some(natural) => (natural.read)(self),
            None => self.to_object().unwrap_or_else(|| self.to_opaque()),
        }
    }

    #[inline]
    pub(super) fn natural(&self) -> Option<&'static Natural> {
        self.ty().abilities()?.natural.as_ref()
    }

    pub(super) fn to_object(&self) -> Option<Value> {
        match self.object()? {
            None => Some(Value::Nil),
            Some(object) => object.is_allocated().then(|| Value::Object(object.to_id())),
        }
    }

    fn to_opaque(&self) -> Value {
        let kept = self.ty().carrier().and_then(|carrier| (carrier.keep)(self));
        Value::Other(kept.unwrap_or(Opaque { value: None, ty: self.ty() }))
    }

    /// Converts what was `found` in this argument, unless it has been used up.
    #[inline]
    pub(super) fn read_with<T>(&self, found: Option<T>, convert: impl FnOnce(T) -> Value) -> Value {
        found.map_or_else(|| self.to_opaque(), convert)
    }
}

impl Value {
    /// This value as an argument for a parameter of the type `wanted`, which may borrow from it.
    ///
    /// # Errors
    /// If it is of another kind, or a number that the type cannot hold exactly.
    #[inline]
    pub fn to_argument(&self, wanted: &'static Type) -> Result<Argument<'_>, ValueError> {
        let mut argument = Argument::vacant(wanted);
        self.write(wanted, &mut argument)?;
        Ok(argument)
    }

    /// Fills `argument`, which is vacant.
    #[inline]
    pub(super) fn write<'v>(
        &'v self,
        wanted: &'static Type,
        argument: &mut Argument<'v>,
    ) -> Result<(), ValueError> {
        let special = match self {
            Self::Nil => Argument::checked_handle(wanted, None),
            Self::Object(object) => Argument::checked_handle(wanted, Some(object)),
            Self::Other(opaque) => wanted.carrier().and_then(|carrier| (carrier.lend)(opaque)),
            _ => None,
        };
        let written = match special {
            Some(special) => {
                *argument = special;
                Some(())
            }
            None => wanted.abilities_by_form().and_then(|(abilities, by_reference)| {
                (abilities.natural.as_ref()?.write)(self, by_reference, argument)
            }),
        };
        written
            .filter(|()| argument.ty() == wanted)
            .ok_or_else(|| ValueError::Unfit { value: self.clone(), wanted })
    }
}

/// Prints the value where its type can be a [`Value`], and otherwise the type.
impl fmt::Debug for Argument<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_value(), f)
    }
}

impl Object {
    /// As [`perform_with`](Self::perform_with), with the result as a [`Value`]. `E` is
    /// [`SendError`], or the caller's own error type, which saves moving the value.
    ///
    /// # Errors
    /// If the message is not delivered.
    #[inline]
    pub fn perform_for_value<E: From<SendError>>(
        &self,
        selector: Sel,
        arguments: &mut [Argument<'_>],
    ) -> Result<Value, E> {
        self.perform_then(selector, arguments, |result| result.to_value())
    }
}
