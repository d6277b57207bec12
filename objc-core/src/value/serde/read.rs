//! The deserializer that reads a [`Value`].

use serde_core::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, Error as _, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};
use serde_core::forward_to_deserialize_any;

use super::Depth;
use crate::value::Value;
use crate::value::convert::{ValueError, describe};
use crate::value::map::Map;

type Read<T> = Result<T, ValueError>;
type Names = &'static [&'static str];

#[derive(Clone, Copy)]
pub(super) struct Reader<'v> {
    pub(super) value: &'v Value,
    pub(super) depth: Depth,
}

impl Reader<'_> {
    fn unexpected(self, expected: &dyn de::Expected) -> ValueError {
        let advice = match self.value {
            Value::Other(_) => "; no method declares its type, so make it with `Value::serialize`",
            _ => "",
        };
        ValueError::custom(format!("expected {expected}, found {}{advice}", describe(self.value)))
    }

    fn visit_list<'de, V: Visitor<'de>>(self, list: &[Value], visitor: V) -> Read<V::Value> {
        let mut elements = Elements { list, read: 0, depth: self.depth.in_collection()? };
        let result = visitor.visit_seq(&mut elements)?;
        if elements.read < list.len() {
            return Err(ValueError::Length { expected: elements.read, found: list.len() });
        }
        Ok(result)
    }

    fn visit_map<'de, V: Visitor<'de>>(self, map: &Map, visitor: V) -> Read<V::Value> {
        let depth = self.depth.in_collection()?;
        visitor.visit_map(Entries { rest: map.iter(), current: None, depth })
    }
}

/// Numbers and text follow the same rules inside a struct as outside it.
macro_rules! scalars {
    ($($method:ident => $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            visitor.$visit(self.value.convert()?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = ValueError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match *self.value {
            Value::Nil => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(flag),
            Value::Int(number) if let Ok(number) = number.try_into() => visitor.visit_u64(number),
            Value::Int(number) if let Ok(number) = number.try_into() => visitor.visit_i64(number),
            Value::Int(number) => visitor.visit_i128(number),
            Value::Float(number) => visitor.visit_f64(number),
            Value::Text(ref text) => visitor.visit_str(text),
            Value::List(ref list) => self.visit_list(list, visitor),
            Value::Map(ref map) => self.visit_map(map, visitor),
            Value::Other(ref other) if let Some(&number) = other.get() => {
                visitor.visit_u128(number)
            }
            Value::Object(_) | Value::Other(_) => Err(self.unexpected(&visitor)),
        }
    }

    scalars! {
        deserialize_bool => visit_bool, deserialize_char => visit_char,
        deserialize_string => visit_string,
        deserialize_i8 => visit_i8, deserialize_i16 => visit_i16, deserialize_i32 => visit_i32,
        deserialize_i64 => visit_i64, deserialize_i128 => visit_i128,
        deserialize_u8 => visit_u8, deserialize_u16 => visit_u16, deserialize_u32 => visit_u32,
        deserialize_u64 => visit_u64, deserialize_u128 => visit_u128,
        deserialize_f32 => visit_f32, deserialize_f64 => visit_f64,
        deserialize_bytes => visit_byte_buf, deserialize_byte_buf => visit_byte_buf
    }

    forward_to_deserialize_any!(str unit unit_struct identifier);

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if self.value.is_nil() {
            return visitor.visit_none();
        }
        visitor.visit_some(Self { depth: self.depth.in_wrapper()?, ..self })
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Read<V::Value> {
        visitor.visit_newtype_struct(Self { depth: self.depth.in_wrapper()?, ..self })
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let list = self.value.as_elements().ok_or_else(|| self.unexpected(&visitor))?;
        self.visit_list(list, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: usize,
        visitor: V,
    ) -> Read<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let map = self.value.as_entries().ok_or_else(|| self.unexpected(&visitor))?;
        self.visit_map(map, visitor)
    }

    /// Serde would skip a misspelled field in silence, so this refuses it.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: Names,
        visitor: V,
    ) -> Read<V::Value> {
        let Some(map) = self.value.as_entries() else { return self.deserialize_seq(visitor) };
        let is_field = |key: &Value| matches!(key, Value::Text(name) if fields.contains(&&**name));
        match map.iter().find(|(key, _)| !is_field(key)) {
            Some((key, _)) => {
                Err(ValueError::unknown_field(&key.to_string().escape_debug().to_string(), fields))
            }
            None => self.visit_map(map, visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: Names, visitor: V) -> Read<V::Value> {
        let (name, value, depth) = match self.value {
            name @ Value::Text(_) => (name, &Value::Nil, self.depth.in_wrapper()?),
            Value::Map(map)
                if let (1, Some((name @ Value::Text(_), value))) =
                    (map.len(), map.iter().next()) =>
            {
                (name, value, self.depth.in_collection()?)
            }
            _ => return Err(self.unexpected(&visitor)),
        };
        visitor.visit_enum(Variant { name, contents: Reader { value, depth } })
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_unit()
    }
}

struct Elements<'v> {
    list: &'v [Value],
    read: usize,
    depth: Depth,
}

impl<'de> SeqAccess<'de> for Elements<'_> {
    type Error = ValueError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        let index = self.read;
        let Some(value) = self.list.get(index) else { return Ok(None) };
        self.read += 1;
        seed.deserialize(Reader { value, depth: self.depth })
            .map(Some)
            .map_err(|it| it.inside(index))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.list.len() - self.read)
    }
}

struct Entries<'v, I> {
    rest: I,
    /// The entry whose key has been read.
    current: Option<(&'v Value, &'v Value)>,
    depth: Depth,
}

impl<'de, 'v, I: Iterator<Item = (&'v Value, &'v Value)>> MapAccess<'de> for Entries<'v, I> {
    type Error = ValueError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        self.current = self.rest.next();
        let Some((key, _)) = self.current else { return Ok(None) };
        seed.deserialize(Reader { value: key, depth: self.depth })
            .map(Some)
            .map_err(ValueError::in_key)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<S::Value> {
        let (key, value) = self.current.take().expect("serde asks for a key before its value");
        seed.deserialize(Reader { value, depth: self.depth }).map_err(|error| error.inside(key))
    }
}

struct Variant<'v> {
    name: &'v Value,
    contents: Reader<'v>,
}

impl<'de> EnumAccess<'de> for Variant<'_> {
    type Error = ValueError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<(S::Value, Self)> {
        Ok((seed.deserialize(Reader { value: self.name, ..self.contents })?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_> {
    type Error = ValueError;

    fn unit_variant(self) -> Read<()> {
        self.contents.value.convert().map_err(|error| error.inside(self.name))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<S::Value> {
        seed.deserialize(self.contents).map_err(|error| error.inside(self.name))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<V::Value> {
        self.contents.deserialize_seq(visitor).map_err(|error| error.inside(self.name))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Read<V::Value> {
        self.contents.deserialize_struct("", fields, visitor).map_err(|it| it.inside(self.name))
    }
}
