//! Between [`Value`]s, text, and arguments of a declared [`Type`].

use std::fmt;

use super::returned::ReturnedError;
use super::type_ops::{Cloner, IsCopy, TypeOps};
use super::{Opaque, Value};
use crate::class::Class;
use crate::limits::MAX_VALUE_DEPTH;
use crate::object::header::{Object, WRONG_THREAD_ADVICE};
use crate::object::traits::ObjectType;
use crate::types::ty::Type;
use crate::value::argument::Argument;

/// A [`Value`], or text, cannot become the type that is needed.
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ValueError {
    /// The value is of another kind, or is a number that does not [fit](Value) the type.
    #[error("{} does not fit the type `{wanted}`", describe(value))]
    Unfit {
        /// The value.
        value: Value,
        /// The type.
        wanted: &'static Type,
    },

    /// The value is a local object of another thread, and the type names a local class; or it is a
    /// [local value](Value::local) of another thread.
    #[error("{} {WRONG_THREAD_ADVICE}", describe(.0))]
    WrongThread(Value),

    /// Something inside a list or a map does not fit.
    #[error("at `{path}`, {reason}")]
    Element {
        /// Its key path inside the value, such as `origin.x` or `2.name`.
        path: String,
        /// Why not.
        reason: Box<Self>,
    },

    /// A key of a map does not fit.
    #[error("as a key, {0}")]
    Key(Box<Self>),

    /// A list is too long or too short for a tuple or an array.
    #[error("the list must have {expected} element(s), not {found}")]
    Length {
        /// How many elements the type has.
        expected: usize,
        /// How many the list has.
        found: usize,
    },

    /// The type's own conversion refuses the value, for this reason.
    #[error("{0}")]
    Refused(String),

    /// Lists and maps are nested more than [`MAX_VALUE_DEPTH`] deep.
    #[error(
        "the value is nested more than {MAX_VALUE_DEPTH} deep; flatten it, or link objects instead"
    )]
    TooDeep,

    /// A list or a map was to become a type of which the runtime knows nothing.
    #[error(
        "no method declares the type `{0}`, so its form is not known; use `Value::convert` for a collection, or `Value::deserialize` for a struct"
    )]
    Undeclared(&'static Type),

    /// Something of this type cannot become a value.
    #[error(
        "a `{0}` cannot be a `Value`; that takes `Clone + Send + Sync`, and a method that declares the type; or pass a `Value` in its place"
    )]
    NoForm(&'static Type),

    /// A result of this type would borrow from the value that it was made of.
    #[error(
        "a `{0}` borrows, so it cannot be made from a value; return what the original returned, or have the method return an owned type"
    )]
    Borrows(&'static Type),

    /// The text is not valid for the type.
    #[error("{text:?} is not a valid `{wanted}`: {reason}")]
    Invalid {
        /// The text.
        text: String,
        /// The type.
        wanted: &'static Type,
        /// Why not, such as the error from the type's `FromStr`.
        #[source]
        reason: ReturnedError,
    },

    /// The type cannot be read from text.
    #[error(
        "a `{0}` cannot be read from text; that takes `FromStr + Clone + Send + Sync`, with an error that is `Display`"
    )]
    NotParsable(&'static Type),
}

debug_as_display!(ValueError);

impl ValueError {
    /// This error about the element `key`, as one about the list or map that has it.
    #[cold]
    #[must_use]
    pub fn inside(self, key: impl fmt::Display) -> Self {
        let key = key.to_string().escape_debug().to_string();
        match self {
            Self::TooDeep => self,
            Self::Element { path, reason } => {
                Self::Element { path: format!("{key}.{path}"), reason }
            }
            reason => Self::Element { path: key, reason: Box::new(reason) },
        }
    }

    #[cold]
    pub(super) fn in_key(self) -> Self {
        if matches!(self, Self::TooDeep) { self } else { Self::Key(Box::new(self)) }
    }

    /// Names the type as it was declared, if the whole value does not fit.
    #[cold]
    fn naming(self, wanted: &'static Type) -> Self {
        match self {
            Self::Unfit { value, .. } => Self::Unfit { value, wanted },
            other => other,
        }
    }
}

/// Names a value by what can never change about it, so that an error's text stays as it was.
pub(super) fn describe(value: &Value) -> String {
    match value {
        Value::Object(object) if let Some(class) = object.as_class() => {
            format!("the class `{class}`")
        }
        Value::Object(object) => {
            // An object may move between the classes that were built on its compiled one.
            let compiled = object.class().ancestry().find(|class| class.about().is_some());
            format!("an instance of `{}`", compiled.unwrap_or(object.class()))
        }
        Value::Other(other) if !other.ty.is::<u128>() => format!("a `{}`", other.ty),
        Value::List(list) => format!("a list of {}", list.len()),
        Value::Map(map) => format!("a map of {}", map.len()),
        _ => format!("{value:?}"),
    }
}

impl Type {
    /// This type's operations, and whether it is the reference of the pair that they describe.
    #[inline]
    pub(super) fn type_ops_by_form(&'static self) -> Option<(&'static TypeOps, bool)> {
        self.type_ops().map(|type_ops| (type_ops, type_ops.ids[0] != self.id))
    }

    fn any_cloner(&'static self) -> Option<Cloner> {
        self.cloner().or_else(|| self.local_cloner())
    }

    pub(crate) fn cloner(&'static self) -> Option<Cloner> {
        let (type_ops, by_reference) = self.type_ops_by_form()?;
        type_ops.cloners[usize::from(by_reference)]
    }

    /// Set only for a type that has no other [`cloner`](Self::cloner).
    pub(crate) fn local_cloner(&'static self) -> Option<Cloner> {
        let (type_ops, by_reference) = self.type_ops_by_form()?;
        type_ops.local_cloners[usize::from(by_reference)]
    }

    #[inline]
    pub(crate) fn is_copy(&'static self) -> bool {
        self.type_ops_by_form().is_some_and(|(type_ops, is_shared_reference)| {
            is_shared_reference || type_ops.copy == Some(IsCopy(self.id))
        })
    }

    /// What a send to nil returns as this type, if that is known.
    pub(crate) fn nil(&'static self) -> Option<Argument<'static>> {
        let default = || Some(self.type_ops()?.default?()).filter(|default| default.ty() == self);
        Argument::checked_handle(self, None).or_else(default)
    }

    /// The class that any object in a value of this type is a kind of: `Dog` for `Id<Dog>`, or for
    /// an `Option` or `Result` of that, and `Object` for a protocol's handle or a [`Value`]. `None`
    /// if a value of this type is never an object.
    pub fn object_class(&'static self) -> Option<Class> {
        if let Some(handle) = self.handle() {
            return Some(handle.class().unwrap_or_else(Class::of::<Object>));
        }
        let is_any_object = [Self::of::<Value>(), Self::reference::<Value>(), Self::of::<Class>()];
        if is_any_object.contains(&self) {
            return Some(Class::of::<Object>());
        }
        match self.result_ops() {
            Some(result) => result.ok.object_class(),
            None => self.type_ops()?.codec?.inner?.object_class(),
        }
    }
}

impl Argument<'_> {
    /// A copy of this argument. Where its type is not `Clone + Send + Sync`, or no method declares
    /// it, that is an [`Opaque`] that holds only the type.
    #[inline]
    pub fn to_value(&self) -> Value {
        match self.ty().codec() {
            // What is too deep to convert may be too deep to clone.
            Some((codec, _)) => (codec.read)(self).unwrap_or_else(|_| self.to_type_alone()),
            None => self.to_object().unwrap_or_else(|| self.to_opaque()),
        }
    }

    /// The number, if this is an integer that any [`Value::Int`] could hold.
    #[inline(always)]
    pub(crate) fn to_integer(&self) -> Option<i128> {
        let read = self.ty().codec()?.0.read_integer?;
        self.is_live().then(|| read(self))
    }

    /// As [`to_value`](Self::to_value), but fails where that would keep only the type.
    pub(crate) fn try_to_value(&self) -> Result<Value, ValueError> {
        match self.to_value() {
            Value::Other(Opaque { value: None, ty }) => Err(ValueError::NoForm(ty)),
            value => Ok(value),
        }
    }

    /// As [`to_value`](Self::to_value), but what keeps only the type can be recognized later.
    #[inline]
    pub(crate) fn to_value_or_stand_in(&self) -> Value {
        let mut value = self.to_value();
        if let Value::Other(Opaque { value: None, ty }) = value {
            value = Value::stand_in(ty);
        }
        value
    }

    /// Whether this can be passed to a method and still be [available](Self::is_available).
    #[inline]
    pub(crate) fn stays_available(&self) -> bool {
        self.ty().reborrows || self.ty().is_copy()
    }

    /// A clone of this argument, if it is available and owned, and its type is known to be `Clone`.
    pub(crate) fn try_clone(&self) -> Option<Argument<'static>> {
        let clone = match self.object() {
            Some(object) => Argument::owning_handle(self.ty(), object),
            None => (self.ty().any_cloner()?.clone)(self),
        };
        clone.filter(|it| it.ty() == self.ty())
    }

    pub(super) fn to_object(&self) -> Option<Value> {
        match self.object()? {
            None => Some(Value::Nil),
            Some(object) => object.is_allocated().then(|| Value::Object(object.to_id())),
        }
    }

    pub(super) fn to_opaque(&self) -> Value {
        let kept = self.ty().cloner().and_then(|cloner| (cloner.keep)(self));
        kept.map_or_else(|| self.to_type_alone(), Value::Other)
    }

    fn to_type_alone(&self) -> Value {
        Value::Other(Opaque { value: None, ty: self.ty() })
    }

    /// Converts what was `found` in this argument, unless it has been used up.
    #[inline]
    pub(super) fn read_with<T>(
        &self,
        found: Option<T>,
        convert: impl FnOnce(T) -> Value,
    ) -> Result<Value, ReturnedError> {
        match found {
            Some(found) => Ok(convert(found)),
            None => Ok(self.to_opaque()),
        }
    }
}

impl Value {
    /// This value as an argument for a parameter of the type `wanted`, which may borrow from it.
    ///
    /// # Errors
    /// If it is of another kind, or a number that does not [fit](Self) the type.
    #[inline]
    pub fn to_argument(&self, wanted: &'static Type) -> Result<Argument<'_>, ValueError> {
        let mut argument = Argument::vacant(wanted);
        self.write(wanted, &mut argument)?;
        Ok(argument)
    }

    /// As [`to_argument`](Self::to_argument), but the argument keeps what it borrows from.
    ///
    /// # Errors
    /// If the value is of another kind, or a number that does not [fit](Self) the type.
    pub fn into_argument(self, wanted: &'static Type) -> Result<Argument<'static>, ValueError> {
        Argument::with_owner(self, |value| value.to_argument(wanted))
    }

    /// Fills the vacant `room` with a result of its type. For a `Result`, this value is the `Ok`.
    #[inline]
    pub(crate) fn write_result(&self, room: &mut Argument<'_>) -> Result<(), ValueError> {
        let wanted = room.ty();
        if wanted.is::<()>() {
            room.put(());
            return Ok(());
        }
        if wanted.borrows() {
            // Nil is the one value that has no lifetime to get in the way.
            let nil = self.is_nil().then(|| Self::NIL.to_argument(wanted).ok()).flatten();
            let is_filled = nil.is_some_and(|nil| room.fill_with_lasting(nil));
            return if is_filled { Ok(()) } else { Err(ValueError::Borrows(wanted)) };
        }
        room.fill_with_owned(|room| match wanted.result_ops() {
            Some(result) if self.write(wanted, room).is_err() => result.write_ok(self, room),
            Some(_) => Ok(()),
            None => self.write(wanted, room),
        })
    }

    const NIL: &'static Self = &Self::Nil;

    /// Fills `argument`, which is vacant.
    #[inline]
    pub(crate) fn write<'v>(
        &'v self,
        wanted: &'static Type,
        argument: &mut Argument<'v>,
    ) -> Result<(), ValueError> {
        if matches!(self, Self::Nil | Self::Object(_) | Self::Other(_))
            && self.write_as_it_is(wanted, argument)
        {
            return Ok(());
        }
        let Some((codec, by_reference)) = wanted.codec() else {
            return Err(self.refusal(wanted));
        };
        match (codec.write)(self, by_reference, argument) {
            Ok(()) if argument.ty() == wanted => Ok(()),
            Ok(()) => Err(self.refusal(wanted)),
            Err(error) => Err(error.naming(wanted)),
        }
    }

    /// Fills `argument` if this is a handle of that type, or an [`Opaque`] that holds one.
    #[inline]
    fn write_as_it_is<'v>(&'v self, wanted: &'static Type, argument: &mut Argument<'v>) -> bool {
        let made = match self {
            Self::Object(object) => Argument::checked_handle(wanted, Some(object)),
            Self::Other(opaque) => wanted.any_cloner().and_then(|cloner| cloner.lend(opaque)),
            _ => Argument::checked_handle(wanted, None),
        };
        made.filter(|made| made.ty() == wanted).map(|made| *argument = made).is_some()
    }

    /// Why this value did not become a `wanted`.
    #[cold]
    pub(super) fn refusal(&self, wanted: &'static Type) -> ValueError {
        if let Err(too_deep) = self.check_depth() {
            return too_deep;
        }
        if self.is_collection()
            && wanted.type_ops().is_none()
            && wanted.codec().is_none()
            && wanted.handle().is_none()
        {
            return ValueError::Undeclared(wanted);
        }
        let is_elsewhere = match self {
            Self::Object(object) => {
                !object.is_on_this_thread() && wanted.handle().is_some_and(|it| it.is_local)
            }
            Self::Other(opaque) => !opaque.is_on_this_thread(),
            _ => false,
        };
        if is_elsewhere {
            return ValueError::WrongThread(self.clone());
        }
        ValueError::Unfit { value: self.clone(), wanted }
    }
}

/// Prints the value where its type can be a [`Value`], and otherwise the type.
impl fmt::Debug for Argument<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_value(), f)
    }
}
