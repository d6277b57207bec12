//! The types for which [`Value`] has forms of its own.

use std::any::TypeId;
use std::sync::Once;

use super::type_ops::{Cloner, Parse, TypeOps, ValueCodec, write};
use super::{Opaque, Value, text};
use crate::__type_ops;
use crate::class::Class;
use crate::class::protocol::Protocol;
use crate::types::selector::Sel;
use crate::types::ty::Type;
use crate::value::argument::Argument;

trait Scalar: Clone + Into<Value> + 'static {
    const PARSE: Option<Parse> = None;

    fn from_value(value: &Value) -> Option<Self>;
}

const fn scalar<T: Scalar>() -> Option<ValueCodec> {
    Some(ValueCodec {
        read: |argument| argument.read_with(argument.get::<T>(), |it| it.clone().into()),
        write: |value, by_reference, argument| write(T::from_value(value), by_reference, argument),
        inner: None,
    })
}

/// Implements both conversions for each type, and lists its operations.
macro_rules! scalars {
    ($($($ty:ty),+ {
        to_value: |$this:pat_param| $to:expr,
        from_value: |$value:ident| $from:expr,
        parse: $parse:expr,
    })*) => {
        $($(
            #[allow(clippy::unnecessary_cast)]
            impl From<$ty> for Value {
                #[inline]
                fn from($this: $ty) -> Self {
                    $to
                }
            }

            #[allow(clippy::useless_conversion)]
            impl Scalar for $ty {
                const PARSE: Option<Parse> = $parse;

                #[inline]
                fn from_value($value: &Value) -> Option<Self> {
                    $from
                }
            }
        )+)*

        static SCALARS: &[TypeOps] = &[$($(
            TypeOps { parse: <$ty>::PARSE, ..__type_ops!($ty, scalar::<$ty>()) },
        )+)*];

        /// Known from the start, so that they convert whether or not a method mentions them.
        static OPTIONAL_SCALARS: &[TypeOps] = &[$($(__type_ops!(Option<$ty>),)+)*];
    };
}

scalars! {
    i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, usize {
        to_value: |n| Self::Int(n as i128),
        from_value: |value| whole(value)?.try_into().ok(),
        parse: Some(text::integer::<Self>),
    }
    u128 {
        to_value: |n| n.try_into().map_or_else(|_| Self::Other(Opaque::new(n)), Self::Int),
        from_value: |value| unsigned(value),
        parse: Some(text::integer::<Self>),
    }
    f64 {
        to_value: |n| Self::Float(n),
        from_value: |value| real(value),
        parse: Some(text::float::<Self>),
    }
    f32 {
        to_value: |n| Self::Float(n.into()),
        from_value: |value| single_precision(value),
        parse: Some(text::float::<Self>),
    }
    bool {
        to_value: |flag| Self::Bool(flag),
        from_value: |value| if let Value::Bool(flag) = value { Some(*flag) } else { None },
        parse: Some(text::boolean),
    }
    () {
        to_value: |()| Self::Nil,
        from_value: |value| value.is_nil().then_some(()),
        parse: None,
    }
    String {
        to_value: |text| Self::Text(text),
        from_value: |value| text(value).map(str::to_owned),
        parse: Some(text::from_str::<Self>),
    }
    char {
        to_value: |letter| Self::Text(letter.into()),
        from_value: |value| text(value)?.parse().ok(),
        parse: Some(text::from_str::<Self>),
    }
    Sel {
        to_value: |selector| Self::Text(selector.name().into()),
        from_value: |value| Sel::lookup(text(value)?),
        parse: None,
    }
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

/// A float becomes the nearest `f32` unless it overflows. An integer must fit exactly.
#[inline]
fn single_precision(value: &Value) -> Option<f32> {
    let wide = real(value)?;
    let narrow = wide as f32;
    let fits = match value {
        Value::Float(_) => narrow.is_finite() || !wide.is_finite(),
        _ => f64::from(narrow) == wide,
    };
    fits.then_some(narrow)
}

fn text(value: &Value) -> Option<&str> {
    if let Value::Text(text) = value { Some(text) } else { None }
}

const STR: ValueCodec = ValueCodec {
    read: |argument| argument.read_with(argument.get::<str>(), Value::from),
    write: |value, _, argument| text(value).map(|text| *argument = Argument::borrowed(text)),
    inner: None,
};

const MAYBE_STR: ValueCodec = ValueCodec {
    read: |argument| argument.read_with(argument.get_optional::<str>(), Value::from),
    write: |value, _, argument| {
        *argument = Argument::optional(if value.is_nil() { None } else { Some(text(value)?) });
        Some(())
    },
    inner: Some(Type::reference::<str>()),
};

const MAYBE_STR_CLONER: Cloner = Cloner {
    keep: |argument| Some(Opaque::new(argument.get_optional::<str>()?.map(str::to_owned))),
    lend: |kept| Some(Argument::optional(kept.get::<Option<String>>()?.as_deref())),
    clone: Cloner::never_clone,
};

static OTHERS: &[TypeOps] = &[
    __type_ops!(Class, scalar::<Class>()),
    __type_ops!(Value, scalar::<Value>()),
    __type_ops!(Protocol),
    __type_ops!(str, Some(STR)),
    // Text can be read from a `&'static str`, but never lent as one.
    __type_ops!(&'static str, Some(ValueCodec { write: |_, _, _| None, ..STR })),
    TypeOps {
        ids: [TypeId::of::<fn(Option<&str>)>(); 2],
        copy: None,
        default: None,
        cloners: [Some(MAYBE_STR_CLONER), None],
        local_cloners: [None, None],
        codec: Some(MAYBE_STR),
        parse: None,
        debug: None,
        result: None,
    },
];

pub(super) fn register() {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| {
        [SCALARS, OPTIONAL_SCALARS, OTHERS].into_iter().flatten().for_each(TypeOps::register);
    });
}

impl Type {
    pub(crate) fn is_number(&self) -> bool {
        let name = self.full_name();
        name.starts_with(['i', 'u', 'f']) && SCALARS.iter().any(|scalar| scalar.ids[0] == self.id)
    }
}
