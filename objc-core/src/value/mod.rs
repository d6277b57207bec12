//! [`Value`]: what crosses between typed methods and code that knows only names.

pub(crate) mod argument;
pub(crate) mod builtin;
pub(crate) mod codec;
mod collections;
pub(crate) mod convert;
mod literal;
mod local;
pub(crate) mod map;
mod nested;
pub(crate) mod result;
pub(crate) mod returned;
#[cfg(feature = "serde")]
mod serde;
pub(crate) mod shape;
mod text;
pub(crate) mod type_ops;

use std::any::{Any, type_name};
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
/// overflows. Collections are lists and maps, and with the feature `serde` so are structs and enums.
/// Equal data compares equal. A value of another type is carried as it is, if that type is `Clone + Send + Sync`.
///
/// ```
/// use objc_core::Value;
///
/// assert_eq!(Value::from(300u16).to::<f32>()?, 300.0);
/// assert!(Value::from(300u16).to::<u8>().is_err());
/// assert_eq!(Value::from([1, 2]).to::<Vec<f64>>()?, [1.0, 2.0]);
/// assert_eq!(Value::new((1, 'x')).to::<(i32, char)>()?, (1, 'x'));
/// # Ok::<(), objc_core::ValueError>(())
/// ```
#[doc(alias("NSValue", "NSNumber"))]
#[derive(Default)]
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
    /// A vector, a slice, an array, a tuple or a set.
    List(Vec<Self>),
    /// A map or a struct.
    Map(map::Map),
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
    ///
    /// A collection or a struct has a form here if some method declares its type. [`from`](Self::from)
    /// gives any collection its form.
    pub fn new<T: Clone + Send + Sync + 'static>(value: T) -> Self {
        let mut argument = Argument::new(value);
        let codec = argument.ty().codec().and_then(|(codec, _)| (codec.read)(&argument).ok());
        // No value converts to a `&'static str`, so what has one inside would not come back.
        let form = codec.filter(|it| !it.is_collection() || !type_name::<T>().contains('&'));
        form.or_else(|| argument.to_object()).unwrap_or_else(|| {
            Self::Other(Opaque::new(
                argument.take::<T>().expect("the argument is the `T` just put in"),
            ))
        })
    }

    /// This value as a `T`: a number, text, an object, a `Vec` of those, a type that some method
    /// declares, or the type that it was made from. For any other, see [`convert`](Self::convert).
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

    /// This value as a `T`, whether or not a method declares that type.
    ///
    /// # Errors
    /// As [`to`](Self::to).
    #[inline]
    pub fn convert<T: codec::ValueType>(&self) -> Result<T, convert::ValueError> {
        T::from_value(self)
    }

    /// The element of a list whose index is `key`, or the value of a map whose key is spelled so.
    pub fn element(&self, key: &str) -> Option<&Self> {
        match self {
            Self::List(list) => list.get(key.parse::<usize>().ok()?),
            Self::Map(map) => map.get(key).or_else(|| map.get(key.parse::<Self>().ok()?)),
            _ => None,
        }
    }

    /// As [`element`](Self::element), to change.
    pub fn element_mut(&mut self, key: &str) -> Option<&mut Self> {
        match self {
            Self::List(list) => list.get_mut(key.parse::<usize>().ok()?),
            Self::Map(map) => {
                let is_text = map.get(key).is_some();
                map.get_mut(if is_text { key.into() } else { key.parse::<Self>().ok()? })
            }
            _ => None,
        }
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

    /// Whether this is [`Value::Nil`].
    pub fn is_nil(&self) -> bool {
        matches!(self, Self::Nil)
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
