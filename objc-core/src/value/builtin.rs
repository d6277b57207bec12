//! The types for which [`Value`] has forms of its own. Numbers convert only where nothing is lost.

use std::any::TypeId;

use super::abilities::{Abilities, Carrier, Natural, write};
use super::{Opaque, Value};
use crate::__abilities;
use crate::class::Class;
use crate::class::protocol::Protocol;
use crate::send::argument::Argument;
use crate::types::selector::Sel;
use crate::types::ty::Type;

trait Scalar: Clone + Into<Value> + 'static {
    fn from_value(value: &Value) -> Option<Self>;
}

const fn scalar<T: Scalar>() -> Option<Natural> {
    Some(Natural {
        read: |argument| argument.read_with(argument.get::<T>(), |it| it.clone().into()),
        write: |value, by_reference, argument| write(T::from_value(value), by_reference, argument),
        inner: None,
    })
}

macro_rules! scalars {
    ($($($ty:ty),+ => |$this:pat_param| $to:expr, |$value:ident| $from:expr;)*) => {
        $($(
            #[allow(clippy::useless_conversion)]
            impl From<$ty> for Value {
                #[inline]
                fn from($this: $ty) -> Self {
                    $to
                }
            }

            #[allow(clippy::useless_conversion)]
            impl Scalar for $ty {
                #[inline]
                fn from_value($value: &Value) -> Option<Self> {
                    $from
                }
            }
        )+)*

        static SCALARS: &[Abilities] = &[$($(__abilities!($ty, scalar::<$ty>()),)+)*];

        /// Known from the start, so that they convert whether or not a method mentions them.
        static OPTIONAL_SCALARS: &[Abilities] = &[$($(__abilities!(Option<$ty>),)+)*];
    };
}

scalars! {
    i8, i16, i32, i64, i128, u8, u16, u32, u64 => |n| Self::Int(n.into()), |value| whole(value)?.try_into().ok();
    isize, usize => |n| Self::Int(n as i128), |value| whole(value)?.try_into().ok();
    u128 => |n| n.try_into().map_or_else(|_| Self::Other(Opaque::new(n)), Self::Int),
        |value| unsigned(value);
    f64 => |n| Self::Float(n), |value| real(value);
    f32 => |n| Self::Float(n.into()), |value| real(value).filter(|&n| n.is_nan() || f64::from(n as f32) == n).map(|n| n as f32);
    bool => |flag| Self::Bool(flag), |value| if let Value::Bool(flag) = value { Some(*flag) } else { None };
    () => |()| Self::Nil, |value| value.is_nil().then_some(());
    String => |text| Self::Text(text), |value| text(value).map(str::to_owned);
    char => |letter| Self::Text(letter.into()), |value| text(value)?.parse().ok();
    Sel => |selector| Self::Text(selector.name().into()), |value| Sel::lookup(text(value)?);
}

impl Scalar for Class {
    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Object(object) => object.as_class(),
            _ => Self::named(text(value)?).ok(),
        }
    }
}

impl Scalar for Value {
    fn from_value(value: &Value) -> Option<Self> {
        Some(value.clone())
    }
}

/// The first float that is too large for an `i128`, to which a cast would saturate.
const BEYOND_I128: f64 = i128::MAX as f64;

#[inline]
fn whole(value: &Value) -> Option<i128> {
    match *value {
        Value::Int(n) => Some(n),
        Value::Float(n) => (n < BEYOND_I128 && n as i128 as f64 == n).then_some(n as i128),
        _ => None,
    }
}

/// As [`whole`], for the one type that reaches beyond `i128`.
fn unsigned(value: &Value) -> Option<u128> {
    match *value {
        Value::Float(n) => (n < u128::MAX as f64 && n as u128 as f64 == n).then_some(n as u128),
        _ => whole(value)?.try_into().ok(),
    }
}

#[inline]
fn real(value: &Value) -> Option<f64> {
    match *value {
        Value::Float(n) => Some(n),
        Value::Int(n) => (whole(&Value::Float(n as f64)) == Some(n)).then_some(n as f64),
        Value::Other(ref other) => {
            let &n = other.get::<u128>()?;
            (unsigned(&Value::Float(n as f64)) == Some(n)).then_some(n as f64)
        }
        _ => None,
    }
}

fn text(value: &Value) -> Option<&str> {
    if let Value::Text(text) = value { Some(text) } else { None }
}

const STR: Natural = Natural {
    read: |argument| argument.read_with(argument.get::<str>(), Value::from),
    write: |value, _, argument| text(value).map(|text| *argument = Argument::borrowed(text)),
    inner: None,
};

const MAYBE_STR: Natural = Natural {
    read: |argument| argument.read_with(argument.get_optional::<str>(), Value::from),
    write: |value, _, argument| {
        *argument = Argument::optional(if value.is_nil() { None } else { Some(text(value)?) });
        Some(())
    },
    inner: Some(Type::reference::<str>()),
};

const MAYBE_STR_CARRIER: Carrier = Carrier {
    keep: |argument| Some(Opaque::new(argument.get_optional::<str>()?.map(str::to_owned))),
    lend: |kept| Some(Argument::optional(kept.get::<Option<String>>()?.as_deref())),
};

static OTHERS: &[Abilities] = &[
    __abilities!(Class, scalar::<Class>()),
    __abilities!(Value, scalar::<Value>()),
    __abilities!(Protocol),
    __abilities!(str, Some(STR)),
    // Text can be read from a `&'static str`, but never lent as one.
    __abilities!(&'static str, Some(Natural { write: |_, _, _| None, ..STR })),
    Abilities {
        ids: [TypeId::of::<fn(Option<&str>)>(); 2],
        copy: None,
        default: None,
        carriers: [Some(MAYBE_STR_CARRIER), None],
        natural: Some(MAYBE_STR),
        parse: None,
        debug: None,
    },
];

pub(crate) fn register() {
    [SCALARS, OPTIONAL_SCALARS, OTHERS].into_iter().flatten().for_each(Abilities::register);
}

impl Type {
    pub(crate) fn is_number(&self) -> bool {
        let name = self.full_name();
        name.starts_with(['i', 'u', 'f']) && SCALARS.iter().any(|scalar| scalar.ids[0] == self.id)
    }
}
