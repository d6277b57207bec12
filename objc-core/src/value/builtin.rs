//! The types for which [`Value`] has forms of its own.

use std::any::TypeId;
use std::sync::Once;

use super::codec::{self, ValueCodec, ValueType};
use super::convert::ValueError;
use super::map::Map;
use super::shape::Shape;
use super::type_ops::{Cloner, Parse, TypeOps};
use super::{Opaque, Value, text};
use crate::__type_ops;
use crate::class::Class;
use crate::class::protocol::Protocol;
use crate::object::header::Object;
use crate::object::id::Id;
use crate::types::selector::Sel;
use crate::types::ty::Type;
use crate::value::argument::Argument;

trait Scalar {
    const PARSE: Option<Parse>;
}

/// Implements both conversions for each type, and lists its operations.
macro_rules! scalars {
    ($($($ty:ty),+ {
        to_value: |$this:pat_param| $to:expr,
        from_value: |$value:ident| $from:expr,
        parse: $parse:expr,
        shape: $shape:ident,
        codec: $codec:ident,
    })*) => {
        $($(
            #[allow(clippy::unnecessary_cast)]
            impl From<$ty> for Value {
                #[inline]
                fn from($this: $ty) -> Self {
                    $to
                }
            }

            impl ValueType for $ty {
                #[inline]
                fn to_value(&self) -> Value {
                    self.clone().into()
                }

                #[inline]
                #[allow(clippy::useless_conversion)]
                fn from_value(value: &Value) -> Result<Self, ValueError> {
                    let convert = |$value: &Value| -> Option<Self> { $from };
                    convert(value).ok_or_else(|| value.refusal(Type::of::<Self>()))
                }

                fn shape_at(path: &[&str]) -> Option<Shape> {
                    Shape::$shape.at_end_of(path)
                }
            }

            impl Scalar for $ty {
                const PARSE: Option<Parse> = $parse;
            }
        )+)*

        static SCALARS: &[TypeOps] = &[$($(TypeOps {
            parse: <$ty>::PARSE,
            codec: Some(ValueCodec::$codec::<$ty>()),
            ..__type_ops!($ty)
        },)+)*];

        /// Known from the start, so that they convert whether or not a method mentions them.
        static OPTIONAL_SCALARS: &[TypeOps] = &[$($(__type_ops!(Option<$ty>),)+)*];

        /// So are these.
        fn register_vectors() {
            $($(codec::register::<Vec<$ty>>();)+)*
            codec::register::<Vec<Value>>();
            codec::register::<Vec<Id<Object>>>();
        }
    };
}

scalars! {
    i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, usize {
        to_value: |n| Self::Int(n as i128),
        from_value: |value| whole(value)?.try_into().ok(),
        parse: Some(text::integer::<Self>),
        shape: Int,
        codec: of_integer,
    }
    u128 {
        to_value: |n| n.try_into().map_or_else(|_| Self::Other(Opaque::new(n)), Self::Int),
        from_value: |value| unsigned(value),
        parse: Some(text::integer::<Self>),
        shape: Int,
        codec: of,
    }
    f64 {
        to_value: |n| Self::Float(n),
        from_value: |value| real(value),
        parse: Some(text::float::<Self>),
        shape: Float,
        codec: of,
    }
    f32 {
        to_value: |n| Self::Float(n.into()),
        from_value: |value| single_precision(value),
        parse: Some(text::float::<Self>),
        shape: Float,
        codec: of,
    }
    bool {
        to_value: |flag| Self::Bool(flag),
        from_value: |value| if let Value::Bool(flag) = value { Some(*flag) } else { None },
        parse: Some(text::boolean),
        shape: Bool,
        codec: of,
    }
    () {
        to_value: |()| Self::Nil,
        from_value: |value| value.is_nil().then_some(()),
        parse: None,
        shape: Nil,
        codec: of,
    }
    String {
        to_value: |text| Self::Text(text),
        from_value: |value| text(value).map(str::to_owned),
        parse: Some(text::from_str::<Self>),
        shape: Text,
        codec: of,
    }
    char {
        to_value: |letter| Self::Text(letter.into()),
        from_value: |value| text(value)?.parse().ok(),
        parse: Some(text::from_str::<Self>),
        shape: Text,
        codec: of,
    }
    Sel {
        to_value: |selector| Self::Text(selector.name().into()),
        from_value: |value| Sel::lookup(text(value)?),
        parse: None,
        shape: Text,
        codec: of,
    }
}

impl ValueType for Class {
    fn to_value(&self) -> Value {
        (*self).into()
    }

    fn from_value(value: &Value) -> Result<Self, ValueError> {
        let class = match value {
            Value::Object(object) => object.as_class(),
            _ => text(value).and_then(|name| Self::named(name).ok()),
        };
        class.ok_or_else(|| value.refusal(Type::of::<Self>()))
    }

    fn shape_at(path: &[&str]) -> Option<Shape> {
        Shape::Object.at_end_of(path)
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
        Value::Other(ref other) => other.get().copied(),
        _ => whole(value)?.try_into().ok(),
    }
}

#[inline]
pub(crate) fn real(value: &Value) -> Option<f64> {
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
pub(crate) fn single_precision(value: &Value) -> Option<f32> {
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

fn text_for<'v>(value: &'v Value, wanted: &'static Type) -> Result<&'v str, ValueError> {
    text(value).ok_or_else(|| value.refusal(wanted))
}

const STR: ValueCodec = ValueCodec {
    read: |argument| argument.read_with(argument.get::<str>(), Value::from),
    write: |value, _, argument| {
        *argument = Argument::borrowed(text_for(value, argument.ty())?);
        Ok(())
    },
    ..ValueCodec::of::<String>()
};

/// Text can be read from a `&'static str`, but never lent as one.
const STATIC_STR: ValueCodec =
    ValueCodec { write: |value, _, argument| Err(value.refusal(argument.ty()).into()), ..STR };

const MAYBE_STR: ValueCodec = ValueCodec {
    read: |argument| argument.read_with(argument.get_optional::<str>(), Value::from),
    write: |value, _, argument| {
        let text = if value.is_nil() { None } else { Some(text_for(value, argument.ty())?) };
        *argument = Argument::optional(text);
        Ok(())
    },
    inner: Some(Type::reference::<str>()),
    ..STR
};

const MAYBE_STR_CLONER: Cloner = Cloner {
    keep: |argument| Some(Opaque::new(argument.get_optional::<str>()?.map(str::to_owned))),
    write: |kept, argument| {
        kept.get::<Option<String>>().map(|text| *argument = Argument::optional(text.as_deref()))
    },
    clone: Cloner::never_clone,
};

static OTHERS: &[TypeOps] = &[
    __type_ops!(Class),
    __type_ops!(Value),
    __type_ops!(Map),
    __type_ops!(Protocol),
    TypeOps { codec: Some(STR), ..__type_ops!(str) },
    TypeOps { codec: Some(STATIC_STR), ..__type_ops!(&'static str) },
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
        register_vectors();
    });
}

impl Type {
    pub(crate) fn is_number(&self) -> bool {
        let name = self.full_name();
        name.starts_with(['i', 'u', 'f']) && SCALARS.iter().any(|scalar| scalar.ids[0] == self.id)
    }
}
