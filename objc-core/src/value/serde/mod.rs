//! Structs and enums as [`Value`]s, by way of serde's traits.
//!
//! The bound is `Deserialize<'static>` and not `DeserializeOwned`, because the compiler chooses a probe
//! without regard to lifetimes: a method that names a `&'static str` would not compile.

mod read;
mod shape;
mod write;

use std::fmt::Display;

use serde_core::Serialize;
use serde_core::de::Deserialize;

use super::Value;
use super::argument::Argument;
use super::codec::{ValueCodec, no_parts, write, write_slice};
use super::convert::ValueError;
use super::returned::ReturnedError;
use super::type_ops::Probe;
use crate::limits::MAX_VALUE_DEPTH;
use crate::types::ty::Type;

impl Value {
    /// `data` as a value, whether or not a method declares its type.
    ///
    /// # Errors
    /// If it is nested [too deeply](MAX_VALUE_DEPTH), or its `Serialize` fails.
    pub fn serialize<T: Serialize + ?Sized>(data: &T) -> Result<Self, ValueError> {
        data.serialize(write::Writer(Depth::default()))
    }

    /// This value as a `T`, whether or not a method declares that type.
    ///
    /// # Errors
    /// If it does not fit, or has a field that `T` lacks.
    pub fn deserialize<T: Deserialize<'static>>(&self) -> Result<T, ValueError> {
        T::deserialize(read::Reader { value: self, depth: Depth::default() })
    }
}

/// How far a conversion has recursed.
#[derive(Clone, Copy, Default)]
struct Depth {
    collections: usize,
    /// Options and newtypes, which leave no trace in the value.
    wrappers: usize,
}

impl Depth {
    const MAX_WRAPPERS: usize = 4 * MAX_VALUE_DEPTH;

    fn in_collection(self) -> Result<Self, ValueError> {
        let deeper = Self { collections: self.collections + 1, ..self };
        if deeper.collections > MAX_VALUE_DEPTH { Err(ValueError::TooDeep) } else { Ok(deeper) }
    }

    fn in_wrapper(self) -> Result<Self, ValueError> {
        let deeper = Self { wrappers: self.wrappers + 1, ..self };
        if deeper.wrappers > Self::MAX_WRAPPERS { Err(ValueError::TooDeep) } else { Ok(deeper) }
    }
}

impl serde_core::ser::Error for ValueError {
    fn custom<T: Display>(reason: T) -> Self {
        Self::Refused(reason.to_string())
    }
}

impl serde_core::de::Error for ValueError {
    fn custom<T: Display>(reason: T) -> Self {
        Self::Refused(reason.to_string())
    }
}

/// A class may be serializable too, and yet a reference to one is an object.
fn read_argument<T: Serialize + ?Sized + 'static>(
    argument: &Argument<'_>,
) -> Result<Value, ReturnedError> {
    match (argument.to_object(), argument.get::<T>()) {
        (Some(object), _) => Ok(object),
        (None, Some(data)) => Value::serialize(data).map_err(ReturnedError::new),
        (None, None) => Ok(argument.to_opaque()),
    }
}

impl ValueCodec {
    const fn by_serde<T: Serialize + Deserialize<'static> + 'static>() -> Self {
        Self {
            read: read_argument::<T>,
            write: |value, by_reference, argument| {
                let wanted = if by_reference { Type::reference::<T>() } else { Type::of::<T>() };
                if wanted.handle().is_some() {
                    return Err(value.refusal(wanted).into());
                }
                write(value.deserialize::<T>()?, by_reference, argument)
            },
            shape_at: shape::shape_at::<T>,
            register_parts: no_parts,
            read_integer: None,
            inner: None,
        }
    }
}

#[allow(missing_docs)]
impl<T: Serialize + Deserialize<'static> + 'static> Probe<T> {
    pub const SERDE: Option<ValueCodec> = Some(ValueCodec::by_serde::<T>());
}

#[allow(missing_docs)]
impl<T: Serialize + Deserialize<'static> + 'static> Probe<[T]> {
    pub const SERDE: Option<ValueCodec> = Some(ValueCodec {
        read: read_argument::<[T]>,
        write: |value, _, argument| write_slice::<T>(value.deserialize()?, argument),
        register_parts: || {
            const { &ValueCodec::by_serde::<Vec<T>>() }.register_for_part(Type::of::<Vec<T>>());
        },
        ..ValueCodec::by_serde::<Vec<T>>()
    });
}

#[allow(missing_docs)]
impl<T: Serialize + Deserialize<'static> + 'static, E> Probe<Result<T, E>> {
    pub const SERDE_OK: Option<ValueCodec> = Some(ValueCodec::by_serde::<T>());
}
