//! [`Value`]: what crosses between typed methods and code that knows only names.

pub(crate) mod argument;
mod builtin;
pub(crate) mod convert;
mod local;
pub(crate) mod result;
pub(crate) mod returned;
mod text;
pub(crate) mod type_ops;

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use crate::class::Class;
use crate::object::header::Object;
use crate::object::id::Id;
use crate::object::traits::ObjectType;
use crate::types::ty::Type;
use crate::value::argument::Argument;

/// An argument, result or property of any type.
///
/// Numbers, text, objects and `Option`s have forms of their own, and convert to any parameter that
/// can hold them exactly. The one exception is that a float becomes the nearest `f32`, unless it
/// overflows. A value of another type is carried as it is, if that type is `Clone + Send + Sync`.
///
/// ```
/// use objc_core::Value;
///
/// assert_eq!(Value::from(300u16).to::<f32>()?, 300.0);
/// assert!(Value::from(300u16).to::<u8>().is_err());
/// assert_eq!(Value::new((1, 'x')).to::<(i32, char)>()?, (1, 'x'));
/// # Ok::<(), objc_core::ValueError>(())
/// ```
#[doc(alias("NSValue", "NSNumber"))]
#[derive(Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `None`, a nil object, or `()`.
    #[default]
    Nil,
    /// A `bool`.
    Bool(bool),
    /// Any integer.
    Int(i128),
    /// An `f32` or an `f64`.
    Float(f64),
    /// A `String`, a `&str`, a `char` or a selector.
    Text(String),
    /// An object or a class.
    Object(Id<Object>),
    /// Anything else.
    Other(Opaque),
}

/// A value of a type for which [`Value`] has no form. Compares by identity.
///
/// If the type is not `Clone + Send + Sync`, this is a *stand-in*, which holds only the type. The
/// [`DynamicCall`](crate::DynamicCall) that gave out a stand-in takes it back for the real thing.
#[derive(Clone)]
pub struct Opaque {
    /// `None` for a result that could not be carried.
    value: Option<Arc<dyn Any + Send + Sync>>,
    ty: &'static Type,
}

impl Opaque {
    pub(crate) fn new<T: Send + Sync + 'static>(value: T) -> Self {
        Self { value: Some(Arc::new(value)), ty: Type::of::<T>() }
    }

    /// Whether a clone of this exists.
    pub(crate) fn is_shared(&self) -> bool {
        self.value.as_ref().is_some_and(|it| Arc::strong_count(it) > 1)
    }

    /// The value's type.
    pub fn ty(&self) -> &'static Type {
        self.ty
    }

    /// The value, if it is a `T`. A result that is not `Clone + Send + Sync` leaves only its type,
    /// unless it is `Clone` and comes from a local object: then its [own thread](Value::local) gets it.
    pub fn get<T: 'static>(&self) -> Option<&T> {
        self.value.as_deref()?.downcast_ref().or_else(|| self.get_local())
    }
}

impl PartialEq for Opaque {
    fn eq(&self, other: &Self) -> bool {
        self.value.as_ref().zip(other.value.as_ref()).is_some_and(|(a, b)| Arc::ptr_eq(a, b))
    }
}

/// Uses the type's `Debug`, where a method that mentions the type has made that known.
impl fmt::Debug for Opaque {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty.debug().and_then(|show| show(self)) {
            Some(value) => value.fmt(f),
            None => write!(f, "<{}>", self.ty),
        }
    }
}

impl Value {
    /// `value` in its own form if it has one, and otherwise as [`Value::Other`].
    pub fn new<T: Clone + Send + Sync + 'static>(value: T) -> Self {
        let mut argument = Argument::new(value);
        let codec = argument.codec().map(|codec| (codec.read)(&argument));
        codec.or_else(|| argument.to_object()).unwrap_or_else(|| {
            Self::Other(Opaque::new(
                argument.take::<T>().expect("the argument is the `T` just put in"),
            ))
        })
    }

    /// This value as a `T`.
    ///
    /// # Errors
    /// If it is of another kind, or a number that does not [fit](Self) a `T`.
    pub fn to<T: Clone + 'static>(&self) -> Result<T, convert::ValueError> {
        if let Self::Other(opaque) = self
            && let Some(value) = opaque.get::<T>()
        {
            return Ok(value.clone());
        }
        self.to_owned_type()
    }

    /// As [`to`](Self::to), by what the runtime knows of `T` alone.
    #[inline]
    fn to_owned_type<T: 'static>(&self) -> Result<T, convert::ValueError> {
        let mut argument = Argument::vacant(Type::of::<T>());
        self.write(Type::of::<T>(), &mut argument)?;
        Ok(argument.take().expect("the argument has just been written"))
    }

    /// A stand-in for something of the type `ty`, which equals only its own clones.
    pub(crate) fn stand_in(ty: &'static Type) -> Self {
        struct Identity;

        Self::Other(Opaque { value: Some(Arc::new(Identity)), ty })
    }

    /// As `==`, but floats must have the same bits.
    #[inline]
    pub(crate) fn is_identical_to(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            _ => self == other,
        }
    }

    /// Whether this is [`Value::Nil`].
    pub fn is_nil(&self) -> bool {
        matches!(self, Self::Nil)
    }
}

/// As a person would type it: text is quoted.
impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nil => f.pad("nil"),
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
            Self::Object(value) => value.fmt(f),
            Self::Other(value) => value.fmt(f),
        }
    }
}

/// As `Debug`, but text is not quoted.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.pad(text),
            _ => fmt::Debug::fmt(self, f),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl<T: ObjectType + ?Sized> From<Id<T>> for Value {
    fn from(object: Id<T>) -> Self {
        Self::Object(Id::object(&object).to_id())
    }
}

impl From<Class> for Value {
    fn from(class: Class) -> Self {
        Self::Object(class.to_id())
    }
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Nil, Into::into)
    }
}
