//! [`ValueCodec`]: the conversions of one type, for code that knows the type only at run time.
//!
//! A type gets the first of these that its traits allow: that of a [`ValueType`], that of serde, or
//! one for an `Option`, a `Vec` or a slice that looks its contents up as it goes.

use std::any::TypeId;

use super::Value;
use super::argument::Argument;
use super::collections::{list_from, list_shape};
use super::convert::ValueError;
use super::returned::ReturnedError;
use super::shape::Shape;
use crate::types::ty::Type;
use crate::types::type_map::TypeMap;

/// The codecs of types that methods name only inside others, as `Vec<Vec<u8>>` names `Vec<u8>`.
static OF_PARTS: TypeMap<ValueCodec> = TypeMap::new();

/// A type that converts to a [`Value`] and back: numbers, text, objects, and any `Option`, `Vec`,
/// array, tuple, set or map of such types.
///
/// [`Value::new`] and [`Value::to`] find these conversions for the types that methods declare. For any
/// other, use [`Value::from`] and [`Value::convert`].
pub trait ValueType: Sized + 'static {
    /// A copy of this as a value.
    fn to_value(&self) -> Value;

    /// What `value` is as this type.
    ///
    /// # Errors
    /// If it does not fit.
    fn from_value(value: &Value) -> Result<Self, ValueError>;

    /// What [`Type::shape_at`] says for these keys.
    fn shape_at(path: &[&str]) -> Option<Shape> {
        Shape::Other.at_end_of(path)
    }

    /// Makes the types inside this one known to the runtime.
    #[doc(hidden)]
    fn register_parts() {}
}

/// Converts a type to and from the forms that [`Value`] has of its own.
#[derive(Clone, Copy)]
pub struct ValueCodec {
    /// Returns what a caller by name gets, which can then be passed on without moving it.
    pub(super) read: fn(&Argument<'_>) -> Result<Value, ReturnedError>,
    /// For an integer type, a way to read it that returns in registers.
    pub(super) read_integer: Option<fn(&Argument<'_>) -> i128>,
    /// The flag asks for a reference. The argument is written in place, as moving it would stall.
    pub(super) write: for<'v> fn(&'v Value, bool, &mut Argument<'v>) -> Result<(), Box<ValueError>>,
    pub(super) shape_at: fn(&[&str]) -> Option<Shape>,
    pub(super) register_parts: fn(),
    /// For `Option<T>`, the type `T`.
    pub(super) inner: Option<&'static Type>,
}

impl ValueCodec {
    pub(super) const fn of<T: ValueType>() -> Self {
        Self {
            read: |argument| argument.read_with(argument.get::<T>(), T::to_value),
            write: |value, by_reference, argument| {
                write(T::from_value(value)?, by_reference, argument)
            },
            shape_at: T::shape_at,
            register_parts: T::register_parts,
            read_integer: None,
            inner: None,
        }
    }

    pub(super) const fn of_integer<T: ValueType + Copy + TryInto<i128>>() -> Self {
        let read = |argument: &Argument<'_>| {
            let number = argument.get::<T>().and_then(|&number| number.try_into().ok());
            number.expect("the argument is available, and an `i128` holds its type")
        };
        Self { read_integer: Some(read), ..Self::of::<T>() }
    }

    pub(super) const fn of_slice<T: ValueType>() -> Self {
        Self {
            read: |argument| {
                argument.read_with(argument.get::<[T]>(), |it| it.iter().map(T::to_value).collect())
            },
            write: |value, _, argument| write_slice(Vec::<T>::from_value(value)?, argument),
            register_parts: register::<Vec<T>>,
            ..Self::of::<Vec<T>>()
        }
    }

    /// `None` is nil, and `Some` is whatever its contents are.
    pub(super) const fn of_any_option<T: Clone + Send + Sync + 'static>() -> Self {
        Self {
            read: |argument| {
                argument.read_with(argument.get::<Option<T>>(), |it| {
                    it.clone().map_or(Value::Nil, Value::new)
                })
            },
            write: |value, by_reference, argument| {
                let option = if value.is_nil() { None } else { Some(value.to::<T>()?) };
                write(option, by_reference, argument)
            },
            shape_at: shape_by_type::<T>,
            register_parts: no_parts,
            read_integer: None,
            inner: Some(Type::of::<T>()),
        }
    }

    /// A list of whatever the elements are.
    pub(super) const fn of_any_vec<T: Clone + Send + Sync + 'static>() -> Self {
        Self {
            read: |argument| argument.read_with(argument.get::<Vec<T>>(), |it| any_list(it)),
            write: |value, by_reference, argument| {
                write::<Vec<T>>(list_from(value, Value::to)?, by_reference, argument)
            },
            shape_at: |path| list_shape(path, shape_by_type::<T>),
            register_parts: no_parts,
            read_integer: None,
            inner: None,
        }
    }

    pub(super) const fn of_any_slice<T: Clone + Send + Sync + 'static>() -> Self {
        Self {
            read: |argument| argument.read_with(argument.get::<[T]>(), any_list),
            write: |value, _, argument| write_slice::<T>(list_from(value, Value::to)?, argument),
            register_parts: || {
                OF_PARTS.insert(TypeId::of::<fn(Vec<T>)>(), const { &Self::of_any_vec::<T>() });
            },
            ..Self::of_any_vec::<T>()
        }
    }

    /// The best of a type's codecs, of which only the one `by_look_up` knows of an `Option`.
    pub(super) const fn best(
        of_value_type: Option<Self>,
        by_serde: Option<Self>,
        by_look_up: Option<Self>,
    ) -> Option<Self> {
        match (of_value_type, by_serde, by_look_up) {
            (Some(best), _, Some(last)) | (None, Some(best), Some(last)) => {
                Some(Self { inner: last.inner, ..best })
            }
            (Some(best), _, None) | (None, Some(best), None) => Some(best),
            (None, None, last) => last,
        }
    }

    /// Makes this the codec of `ty`, if no method gives that another.
    pub(super) fn register_for_part(&'static self, ty: &Type) {
        OF_PARTS.insert(ty.id, self);
        (self.register_parts)();
    }
}

/// Makes `T` and the types inside it known to the runtime.
pub(super) fn register<T: ValueType>() {
    const { &ValueCodec::of::<T>() }.register_for_part(Type::of::<T>());
}

pub(super) fn no_parts() {}

fn shape_by_type<T: 'static>(path: &[&str]) -> Option<Shape> {
    Type::of::<T>().shape_at_keys(path)
}

fn any_list<T: Clone + Send + Sync + 'static>(elements: &[T]) -> Value {
    elements.iter().cloned().map(Value::new).collect()
}

/// Makes `value` an argument of the type `T`, or of the type `&T`.
#[inline]
pub(super) fn write<T: 'static>(
    value: T,
    by_reference: bool,
    argument: &mut Argument<'_>,
) -> Result<(), Box<ValueError>> {
    if by_reference {
        *argument = Argument::lent::<T>(value);
    } else {
        argument.put(value);
    }
    Ok(())
}

pub(super) fn write_slice<T: 'static>(
    elements: Vec<T>,
    argument: &mut Argument<'_>,
) -> Result<(), Box<ValueError>> {
    *argument = Argument::lent::<[T]>(elements);
    Ok(())
}

impl Type {
    /// This type's codec, and whether the type is a reference to the one that the codec is for.
    #[inline(always)]
    pub(super) fn codec(&'static self) -> Option<(&'static ValueCodec, bool)> {
        match self.type_ops_by_form() {
            Some((type_ops, by_reference)) => Some((type_ops.codec.as_ref()?, by_reference)),
            None => Some((OF_PARTS.of(self)?, false)),
        }
    }
}
