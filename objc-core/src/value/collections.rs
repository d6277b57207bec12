//! How the standard collections, and handles, convert to [`Value`]s and back.
//!
//! A set is a list in the order of its values, so that equal sets give equal lists. An empty list
//! and an empty map fit each other's types, since some scripting languages cannot tell them apart.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};

use super::Value;
use super::codec::{ValueType, register};
use super::convert::ValueError;
use super::map::Map;
use super::shape::Shape;
use crate::object::id::Id;
use crate::object::traits::ObjectType;
use crate::types::ty::Type;

impl Value {
    /// The elements of a list.
    pub(super) fn as_elements(&self) -> Option<&[Self]> {
        match self {
            Self::List(list) => Some(list),
            Self::Map(map) if map.is_empty() => Some(&[]),
            _ => None,
        }
    }

    /// The entries of a map.
    pub(super) fn as_entries(&self) -> Option<&Map> {
        static EMPTY: Map = Map::new();

        match self {
            Self::Map(map) => Some(map),
            Self::List(list) if list.is_empty() => Some(&EMPTY),
            _ => None,
        }
    }
}

/// The elements of `value`, which is to become a `C`.
fn elements_for<C: 'static>(value: &Value) -> Result<&[Value], ValueError> {
    value.as_elements().ok_or_else(|| value.refusal(Type::of::<C>()))
}

/// As [`elements_for`], for a type that has exactly `N`.
fn exactly<C: 'static, const N: usize>(value: &Value) -> Result<&[Value; N], ValueError> {
    let elements = elements_for::<C>(value)?;
    elements.as_array().ok_or(ValueError::Length { expected: N, found: elements.len() })
}

pub(super) fn list_from<C: FromIterator<T> + 'static, T>(
    value: &Value,
    convert: fn(&Value) -> Result<T, ValueError>,
) -> Result<C, ValueError> {
    let elements = elements_for::<C>(value)?.iter().enumerate();
    elements.map(|(index, it)| convert(it).map_err(|error| error.inside(index))).collect()
}

fn map_from<C: FromIterator<(K, V)> + 'static, K: ValueType, V: ValueType>(
    value: &Value,
) -> Result<C, ValueError> {
    let entries = value.as_entries().ok_or_else(|| value.refusal(Type::of::<C>()))?;
    let convert = |(key, value)| {
        let converted_key = K::from_value(key).map_err(ValueError::in_key)?;
        Ok((converted_key, V::from_value(value).map_err(|error| error.inside(key))?))
    };
    entries.iter().map(convert).collect()
}

type ShapeAt = fn(&[&str]) -> Option<Shape>;

pub(super) fn list_shape(path: &[&str], element: ShapeAt) -> Option<Shape> {
    let [index, rest @ ..] = path else { return Some(Shape::List) };
    index.parse::<usize>().ok().and_then(|_| element(rest))
}

fn tuple_shape(path: &[&str], len: usize, element: impl Fn(usize) -> ShapeAt) -> Option<Shape> {
    let [index, rest @ ..] = path else { return Some(Shape::Tuple(len)) };
    let index = index.parse().ok().filter(|&index| index < len)?;
    element(index)(rest)
}

fn list(elements: impl Iterator<Item = Value>) -> Value {
    Value::List(elements.collect())
}

pub(super) fn sorted_list(elements: impl Iterator<Item = Value>) -> Value {
    let mut elements: Vec<_> = elements.collect();
    elements.sort_unstable_by(Value::total_cmp);
    Value::List(elements)
}

/// A list.
impl<T: Into<Self>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        list(elements.into_iter().map(Into::into))
    }
}

impl<T: Into<Self> + Clone> From<&[T]> for Value {
    fn from(elements: &[T]) -> Self {
        elements.iter().cloned().collect()
    }
}

macro_rules! lists {
    ($($ty:ty, [$($bounds:tt)*] $(hashed by $S:ident)? => $collect:ident;)*) => {$(
        impl<T: ValueType + $($bounds)* $(, $S: BuildHasher + Default + 'static)?> ValueType for $ty {
            fn to_value(&self) -> Value {
                $collect(self.iter().map(T::to_value))
            }

            fn from_value(value: &Value) -> Result<Self, ValueError> {
                list_from(value, T::from_value)
            }

            fn shape_at(path: &[&str]) -> Option<Shape> {
                list_shape(path, T::shape_at)
            }

            fn register_parts() {
                register::<T>();
            }
        }

        impl<T: Into<Value> $(, $S)?> From<$ty> for Value {
            fn from(elements: $ty) -> Self {
                $collect(elements.into_iter().map(Into::into))
            }
        }
    )*};
}

lists! {
    Vec<T>, [] => list;
    VecDeque<T>, [] => list;
    Box<[T]>, [] => list;
    BTreeSet<T>, [Ord] => sorted_list;
    HashSet<T, S>, [Eq + Hash] hashed by S => sorted_list;
}

macro_rules! maps {
    ($($ty:ty, [$($bounds:tt)*] $(hashed by $S:ident)?;)*) => {$(
        impl<K: ValueType + $($bounds)*, V: ValueType $(, $S: BuildHasher + Default + 'static)?> ValueType for $ty {
            fn to_value(&self) -> Value {
                Value::Map(self.iter().map(|(key, it)| (key.to_value(), it.to_value())).collect())
            }

            fn from_value(value: &Value) -> Result<Self, ValueError> {
                map_from(value)
            }

            fn shape_at(path: &[&str]) -> Option<Shape> {
                path.split_first().map_or(Some(Shape::Map), |(_, rest)| V::shape_at(rest))
            }

            fn register_parts() {
                register::<K>();
                register::<V>();
            }
        }

        impl<K: Into<Value>, V: Into<Value> $(, $S)?> From<$ty> for Value {
            fn from(entries: $ty) -> Self {
                Self::Map(entries.into_iter().collect())
            }
        }
    )*};
}

maps! {
    BTreeMap<K, V>, [Ord];
    HashMap<K, V, S>, [Eq + Hash] hashed by S;
}

/// Implements the conversions for each tuple up to the one with all these elements.
macro_rules! tuples {
    ([$($T:ident $index:tt)*]) => {};
    ([$($Done:ident $done:tt)*] $Next:ident $next:tt $($rest:tt)*) => {
        tuples!(@one $next + 1; $($Done $done)* $Next $next);
        tuples!([$($Done $done)* $Next $next] $($rest)*);
    };
    (@one $len:expr; $($T:ident $index:tt)*) => {
        impl<$($T: ValueType),*> ValueType for ($($T,)*) {
            fn to_value(&self) -> Value {
                Value::List(vec![$(self.$index.to_value()),*])
            }

            fn from_value(value: &Value) -> Result<Self, ValueError> {
                let elements = exactly::<Self, { $len }>(value)?;
                Ok(($($T::from_value(&elements[$index]).map_err(|it| it.inside($index))?,)*))
            }

            fn shape_at(path: &[&str]) -> Option<Shape> {
                tuple_shape(path, $len, |index| [$($T::shape_at as ShapeAt),*][index])
            }

            fn register_parts() {
                $(register::<$T>();)*
            }
        }

        impl<$($T: Into<Value>),*> From<($($T,)*)> for Value {
            fn from(tuple: ($($T,)*)) -> Self {
                Self::List(vec![$(tuple.$index.into()),*])
            }
        }
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);

impl<T: ValueType, const N: usize> ValueType for [T; N] {
    fn to_value(&self) -> Value {
        list(self.iter().map(T::to_value))
    }

    fn from_value(value: &Value) -> Result<Self, ValueError> {
        exactly::<Self, N>(value)?;
        let elements = Vec::<T>::from_value(value)?;
        Ok(elements.try_into().unwrap_or_else(|_| unreachable!("the length has been checked")))
    }

    fn shape_at(path: &[&str]) -> Option<Shape> {
        tuple_shape(path, N, |_| T::shape_at)
    }

    fn register_parts() {
        register::<T>();
    }
}

impl<T: Into<Self>, const N: usize> From<[T; N]> for Value {
    fn from(elements: [T; N]) -> Self {
        elements.into_iter().collect()
    }
}

impl<T: ValueType> ValueType for Option<T> {
    #[inline]
    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::Nil, T::to_value)
    }

    #[inline]
    fn from_value(value: &Value) -> Result<Self, ValueError> {
        if value.is_nil() { Ok(None) } else { T::from_value(value).map(Some) }
    }

    fn shape_at(path: &[&str]) -> Option<Shape> {
        T::shape_at(path)
    }

    fn register_parts() {
        register::<T>();
    }
}

impl<T: ObjectType + ?Sized> ValueType for Id<T> {
    #[inline]
    fn to_value(&self) -> Value {
        Value::Object(Id::object(self).to_id())
    }

    fn from_value(value: &Value) -> Result<Self, ValueError> {
        let object = if let Value::Object(object) = value { Some(object.clone()) } else { None };
        object.and_then(|it| Id::downcast(it).ok()).ok_or_else(|| value.refusal(Type::of::<Self>()))
    }

    fn shape_at(path: &[&str]) -> Option<Shape> {
        Shape::Object.at_end_of(path)
    }
}

impl ValueType for Value {
    fn to_value(&self) -> Value {
        self.clone()
    }

    fn from_value(value: &Value) -> Result<Self, ValueError> {
        value.check_depth().map(|()| value.clone())
    }
}

impl ValueType for Map {
    fn to_value(&self) -> Value {
        Value::Map(self.clone())
    }

    fn from_value(value: &Value) -> Result<Self, ValueError> {
        value.check_depth()?;
        value.as_entries().cloned().ok_or_else(|| value.refusal(Type::of::<Self>()))
    }

    fn shape_at(path: &[&str]) -> Option<Shape> {
        BTreeMap::<String, Value>::shape_at(path)
    }
}
