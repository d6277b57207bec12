//! The serializer that makes a [`Value`].

use std::any::type_name;

use serde_core::ser::{self, Serialize, Serializer};

use super::Depth;
use crate::value::Value;
use crate::value::collections::sorted_list;
use crate::value::convert::ValueError;
use crate::value::map::Map;

type Written<T = Value> = Result<T, ValueError>;

pub(super) struct Writer(pub(super) Depth);

impl Writer {
    /// Starts a list or a map, which is the contents of `variant` if that is given.
    fn start<C: Default>(self, variant: Option<&'static str>) -> Written<Collection<C>> {
        let outside = if variant.is_some() { self.0.in_collection()? } else { self.0 };
        Ok(Collection {
            contents: C::default(),
            key: None,
            variant,
            depth: outside.in_collection()?,
        })
    }
}

macro_rules! scalars {
    ($($method:ident: $ty:ty),*) => {$(
        fn $method(self, scalar: $ty) -> Written {
            Ok(scalar.into())
        }
    )*};
}

impl Serializer for Writer {
    type Ok = Value;
    type Error = ValueError;
    type SerializeSeq = Collection<Vec<Value>>;
    type SerializeTuple = Collection<Vec<Value>>;
    type SerializeTupleStruct = Collection<Vec<Value>>;
    type SerializeTupleVariant = Collection<Vec<Value>>;
    type SerializeMap = Collection<Map>;
    type SerializeStruct = Collection<Map>;
    type SerializeStructVariant = Collection<Map>;

    scalars! {
        serialize_bool: bool, serialize_char: char, serialize_str: &str, serialize_bytes: &[u8],
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64,
        serialize_i128: i128, serialize_u128: u128, serialize_f32: f32, serialize_f64: f64
    }

    fn serialize_none(self) -> Written {
        Ok(Value::Nil)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, contents: &T) -> Written {
        contents.serialize(Self(self.0.in_wrapper()?))
    }

    fn serialize_unit(self) -> Written {
        Ok(Value::Nil)
    }

    fn serialize_unit_struct(self, _: &str) -> Written {
        Ok(Value::Nil)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Written {
        Ok(variant.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, contents: &T) -> Written {
        self.serialize_some(contents)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        contents: &T,
    ) -> Written {
        Ok(in_variant(variant, contents.serialize(Self(self.0.in_collection()?))?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Written<Self::SerializeSeq> {
        self.start(None)
    }

    fn serialize_tuple(self, _: usize) -> Written<Self::SerializeTuple> {
        self.start(None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Written<Self::SerializeTupleStruct> {
        self.start(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Written<Self::SerializeTupleVariant> {
        self.start(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Written<Self::SerializeMap> {
        self.start(None)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Written<Self::SerializeStruct> {
        self.start(None)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Written<Self::SerializeStructVariant> {
        self.start(Some(variant))
    }

    /// Serde's model has no sets, so only the name of its type says that a sequence has no order.
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, elements: I) -> Written {
        let mut list = self.start::<Vec<Value>>(None)?;
        elements.into_iter().try_for_each(|element| list.push(&element))?;
        let path = type_name::<I>().split('<').next().unwrap_or_default();
        let is_set = path.ends_with("::HashSet") || path.ends_with("::BTreeSet");
        if is_set { Ok(sorted_list(list.contents.into_iter())) } else { Ok(list.finish()) }
    }
}

fn in_variant(variant: &str, contents: Value) -> Value {
    Map::from([(variant, contents)]).into()
}

/// A list or a map that is being filled.
pub(super) struct Collection<C> {
    contents: C,
    /// The key whose value is next.
    key: Option<Value>,
    variant: Option<&'static str>,
    depth: Depth,
}

impl<C: Into<Value>> Collection<C> {
    fn finish(self) -> Value {
        match self.variant {
            Some(variant) => in_variant(variant, self.contents.into()),
            None => self.contents.into(),
        }
    }
}

impl Collection<Vec<Value>> {
    fn push<T: Serialize + ?Sized>(&mut self, element: &T) -> Written<()> {
        let index = self.contents.len();
        self.contents.push(element.serialize(Writer(self.depth)).map_err(|it| it.inside(index))?);
        Ok(())
    }
}

impl Collection<Map> {
    fn insert<T: Serialize + ?Sized>(&mut self, key: Value, value: &T) -> Written<()> {
        let value = value.serialize(Writer(self.depth)).map_err(|error| error.inside(&key))?;
        self.contents.insert(key, value);
        Ok(())
    }
}

macro_rules! collections {
    ($($name:ident for $contents:ty { $($methods:tt)* })*) => {$(
        impl ser::$name for Collection<$contents> {
            type Ok = Value;
            type Error = ValueError;

            $($methods)*

            fn end(self) -> Written {
                Ok(self.finish())
            }
        }
    )*};
}

macro_rules! by_position {
    ($method:ident) => {
        fn $method<T: Serialize + ?Sized>(&mut self, element: &T) -> Written<()> {
            self.push(element)
        }
    };
}

macro_rules! by_name {
    () => {
        fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &str, field: &T) -> Written<()> {
            self.insert(name.into(), field)
        }
    };
}

collections! {
    SerializeSeq for Vec<Value> { by_position!(serialize_element); }
    SerializeTuple for Vec<Value> { by_position!(serialize_element); }
    SerializeTupleStruct for Vec<Value> { by_position!(serialize_field); }
    SerializeTupleVariant for Vec<Value> { by_position!(serialize_field); }
    SerializeStruct for Map { by_name!(); }
    SerializeStructVariant for Map { by_name!(); }
    SerializeMap for Map {
        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written<()> {
            self.key = Some(key.serialize(Writer(self.depth)).map_err(ValueError::in_key)?);
            Ok(())
        }

        fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written<()> {
            let key = self.key.take().expect("serde gives a key before its value");
            self.insert(key, value)
        }
    }
}
