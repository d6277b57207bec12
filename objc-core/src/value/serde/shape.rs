//! Finding a type's [`Shape`] from what its `Deserialize` asks for.
//!
//! The [`Explorer`] pretends to hold only what is on the way to the end of a key path. There it notes
//! what it is asked for, and gives up, so that the answer comes back as the error.

use std::fmt::Display;
use std::iter;

use serde_core::de::value::{
    MapAccessDeserializer, MapDeserializer, SeqDeserializer, StrDeserializer,
};
use serde_core::de::{
    self, Deserialize, DeserializeSeed, Deserializer, EnumAccess, IntoDeserializer, MapAccess,
    SeqAccess, VariantAccess, Visitor,
};
use serde_core::forward_to_deserialize_any;

use super::Depth;
use crate::value::shape::Shape;

pub(super) fn shape_at<T: Deserialize<'static>>(path: &[&str]) -> Option<Shape> {
    T::deserialize(Explorer { path, depth: Depth::default() }).err()?.0
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?}")]
struct Answer(Option<Shape>);

impl de::Error for Answer {
    fn custom<T: Display>(_: T) -> Self {
        Self(None)
    }
}

type Explored<T> = Result<T, Answer>;
type Names = &'static [&'static str];

#[derive(Clone, Copy)]
struct Explorer<'p> {
    path: &'p [&'p str],
    depth: Depth,
}

impl<'p> Explorer<'p> {
    fn answer(self, shape: Shape) -> Answer {
        Answer(shape.at_end_of(self.path))
    }

    /// Goes into a value of this shape, unless the path ends here.
    fn enter(self, shape: Shape) -> Explored<Step<'p>> {
        let [key, path @ ..] = self.path else { return Err(Answer(Some(shape))) };
        let is_possible = match shape {
            Shape::Struct(names) | Shape::Enum(names) => names.contains(key),
            Shape::List => key.parse::<usize>().is_ok(),
            Shape::Tuple(len) => key.parse::<usize>().is_ok_and(|index| index < len),
            _ => true,
        };
        let skipped = if let Shape::Tuple(_) = shape { key.parse().unwrap_or(0) } else { 0 };
        let step = Step { key, shape, skipped, inside: Self { path, ..self } };
        if is_possible { Ok(step) } else { Err(Answer(None)) }
    }

    fn wrapped(self) -> Explored<Self> {
        Ok(Self { depth: self.depth.in_wrapper().map_err(|_| Answer(None))?, ..self })
    }
}

macro_rules! leaves {
    ($($shape:ident: $($method:ident)*;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, _: V) -> Explored<V::Value> {
            Err(self.answer(Shape::$shape))
        }
    )*)*};
}

impl<'de> Deserializer<'de> for Explorer<'_> {
    type Error = Answer;

    leaves! {
        Nil: deserialize_unit;
        Bool: deserialize_bool;
        Int: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
            deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128;
        Float: deserialize_f32 deserialize_f64;
        Text: deserialize_char deserialize_str deserialize_string deserialize_identifier;
        List: deserialize_bytes deserialize_byte_buf;
        Other: deserialize_any deserialize_ignored_any;
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Explored<V::Value> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Explored<V::Value> {
        visitor.visit_some(self.wrapped()?)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Explored<V::Value> {
        visitor.visit_newtype_struct(self.wrapped()?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Explored<V::Value> {
        visitor.visit_seq(self.enter(Shape::List)?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Explored<V::Value> {
        visitor.visit_seq(self.enter(Shape::Tuple(len))?)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        len: usize,
        visitor: V,
    ) -> Explored<V::Value> {
        self.deserialize_tuple(len, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Explored<V::Value> {
        visitor.visit_map(self.enter(Shape::Map)?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: Names,
        visitor: V,
    ) -> Explored<V::Value> {
        visitor.visit_map(self.enter(Shape::Struct(fields))?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: Names,
        visitor: V,
    ) -> Explored<V::Value> {
        visitor.visit_enum(self.enter(Shape::Enum(variants))?)
    }
}

/// One key of the path, as the only element, entry or variant of a value.
struct Step<'p> {
    key: &'p str,
    /// Of the value that has the key.
    shape: Shape,
    /// How many elements of a tuple come before the key's.
    skipped: usize,
    inside: Explorer<'p>,
}

impl<'de> SeqAccess<'de> for Step<'_> {
    type Error = Answer;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Explored<Option<S::Value>> {
        if self.skipped == 0 {
            return seed.deserialize(self.inside).map(Some);
        }
        self.skipped -= 1;
        seed.deserialize(Blank(self.inside.depth)).map(Some)
    }
}

impl<'de> MapAccess<'de> for Step<'_> {
    type Error = Answer;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Explored<Option<S::Value>> {
        match self.shape {
            Shape::Map => seed.deserialize(Blank(self.inside.depth)).map(Some),
            _ => seed.deserialize(StrDeserializer::new(self.key)).map(Some),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Explored<S::Value> {
        seed.deserialize(self.inside)
    }
}

impl<'de, 'p> EnumAccess<'de> for Step<'p> {
    type Error = Answer;
    type Variant = Explorer<'p>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Explored<(S::Value, Explorer<'p>)> {
        Ok((seed.deserialize(StrDeserializer::new(self.key))?, self.inside))
    }
}

impl<'de> VariantAccess<'de> for Explorer<'_> {
    type Error = Answer;

    fn unit_variant(self) -> Explored<()> {
        Err(self.answer(Shape::Nil))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Explored<S::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Explored<V::Value> {
        self.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Explored<V::Value> {
        self.deserialize_struct("", fields, visitor)
    }
}

/// Makes up the simplest value of any type, for what must be got past: a key of a map, or an
/// earlier element of a tuple.
#[derive(Clone, Copy)]
struct Blank(Depth);

impl Blank {
    fn deeper(self) -> Explored<Self> {
        self.0.in_collection().map(Self).map_err(|_| Answer(None))
    }

    fn repeated<'de, V: Visitor<'de>>(self, count: usize, visitor: V) -> Explored<V::Value> {
        visitor.visit_seq(SeqDeserializer::new(iter::repeat_n(self.deeper()?, count)))
    }
}

impl IntoDeserializer<'_, Answer> for Blank {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! blanks {
    ($($($method:ident)* => $visit:ident($($blank:expr)?);)*) => {
        $(blanks!(@each [$($method)*] $visit ($($blank)?));)*
    };
    (@each [$($method:ident)*] $visit:ident $arguments:tt) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Explored<V::Value> {
            visitor.$visit $arguments
        }
    )*};
}

impl<'de> Deserializer<'de> for Blank {
    type Error = Answer;

    // A number is 1, since some types refuse 0.
    blanks! {
        deserialize_any => visit_u8(1);
        deserialize_bool => visit_bool(false);
        deserialize_char deserialize_str deserialize_string deserialize_identifier => visit_str("a");
        deserialize_bytes deserialize_byte_buf => visit_bytes(&[]);
        deserialize_unit => visit_unit();
        deserialize_option => visit_none();
        deserialize_map => visit_map(MapDeserializer::new(iter::empty::<(Self, Self)>()));
    }

    forward_to_deserialize_any!(i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 ignored_any);

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Explored<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Explored<V::Value> {
        visitor.visit_newtype_struct(self.deeper()?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Explored<V::Value> {
        self.repeated(0, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Explored<V::Value> {
        self.repeated(len, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        len: usize,
        visitor: V,
    ) -> Explored<V::Value> {
        self.repeated(len, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: Names,
        visitor: V,
    ) -> Explored<V::Value> {
        self.repeated(fields.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: Names,
        visitor: V,
    ) -> Explored<V::Value> {
        let first = *variants.first().ok_or(Answer(None))?;
        let entry = MapDeserializer::new(iter::once((first, self.deeper()?)));
        visitor.visit_enum(MapAccessDeserializer::new(entry))
    }
}
