//! Cloning, comparing, printing and dropping values that may be nested to any depth.
//!
//! Anyone can build such a value by hand, so nothing here recurses without a bound.

use std::cmp::Ordering;
use std::sync::Arc;
use std::{fmt, iter, ptr};

use smallvec::SmallVec;

use super::convert::ValueError;
use super::{Opaque, Value};
use crate::limits::MAX_VALUE_DEPTH;
use crate::object::id::Id;

impl Value {
    /// Whether this is a list or a map.
    #[inline]
    pub fn is_collection(&self) -> bool {
        matches!(self, Self::List(_) | Self::Map(_))
    }

    /// This value and all that are in it, each before its contents, and each with the number of
    /// collections that it is in. A map's contents are its keys and values in turn.
    fn walk(&self) -> impl Iterator<Item = (&Self, usize)> {
        let mut pending = SmallVec::<_, 8>::from_iter([(self, 0)]);
        iter::from_fn(move || {
            let (value, depth) = pending.pop()?;
            let inside = |content| (content, depth + 1);
            match value {
                Self::List(list) => pending.extend(list.iter().rev().map(inside)),
                Self::Map(map) => {
                    pending.extend(map.iter().rev().flat_map(|(key, it)| [it, key]).map(inside));
                }
                _ => {}
            }
            Some((value, depth))
        })
    }

    fn nodes(&self) -> impl Iterator<Item = &Self> {
        self.walk().map(|(value, _)| value)
    }

    /// Checks that this is not nested too deeply for code that recurses into it.
    ///
    /// # Errors
    /// If lists and maps are nested more than [`MAX_VALUE_DEPTH`] deep.
    #[inline]
    pub fn check_depth(&self) -> Result<(), ValueError> {
        let is_too_deep =
            |(value, depth): (&Self, _)| value.is_collection() && depth >= MAX_VALUE_DEPTH;
        if self.is_collection() && self.walk().any(is_too_deep) {
            return Err(ValueError::TooDeep);
        }
        Ok(())
    }

    /// Drops this value with no recursion. A plain drop recurses where a list is directly inside a
    /// list, as for any `Vec`, which matters only far beyond [`MAX_VALUE_DEPTH`].
    #[inline]
    pub fn discard(self) {
        if self.is_collection() {
            self.discard_collection();
        }
    }

    fn discard_collection(self) {
        let mut pending = SmallVec::<_, 4>::from_iter([self]);
        while let Some(value) = pending.pop() {
            match value {
                Self::List(list) => pending.extend(list.into_iter().filter(Self::is_collection)),
                Self::Map(mut map) => {
                    pending
                        .extend(map.drain().flat_map(<[_; 2]>::from).filter(Self::is_collection));
                }
                _ => {}
            }
        }
    }

    /// Builds the contents of each collection before the collection itself.
    fn clone_collection(&self) -> Self {
        if let Self::List(list) = self
            && !list.iter().any(Self::is_collection)
        {
            return Self::List(list.clone());
        }
        let nodes: Vec<_> = self.nodes().collect();
        let mut built = Vec::new();
        for node in nodes.into_iter().rev() {
            let mut next = || built.pop().expect("the contents have been built");
            let clone = match node {
                Self::List(list) => Self::List(list.iter().map(|_| next()).collect()),
                Self::Map(map) => Self::Map(map.iter().map(|_| (next(), next())).collect()),
                plain => plain.clone(),
            };
            built.push(clone);
        }
        built.pop().expect("the value itself is built last")
    }

    /// An order in which any two values have a place. Those that are not data go by their address.
    pub(super) fn total_cmp(&self, other: &Self) -> Ordering {
        if !self.is_collection() {
            return self.shallow_cmp(other);
        }
        let mut orders = self.nodes().zip(other.nodes()).map(|(a, b)| a.shallow_cmp(b));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    /// As `==`, but floats must have the same bits.
    #[inline]
    pub(crate) fn is_identical_to(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a == b,
            _ => self.total_cmp(other).is_eq(),
        }
    }

    /// Compares collections by their length alone.
    fn shallow_cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Float(a), Self::Float(b)) => a.total_cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Object(a), Self::Object(b)) => {
                ptr::from_ref(Id::object(a)).cmp(&ptr::from_ref(Id::object(b)))
            }
            (Self::List(a), Self::List(b)) => a.len().cmp(&b.len()),
            (Self::Map(a), Self::Map(b)) => a.len().cmp(&b.len()),
            (Self::Other(a), Self::Other(b)) => a.identity().cmp(&b.identity()),
            _ => self.rank().cmp(&other.rank()),
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Self::Nil => 0,
            Self::Bool(_) => 1,
            Self::Int(_) => 2,
            Self::Float(_) => 3,
            Self::Text(_) => 4,
            Self::Object(_) => 5,
            Self::List(_) => 6,
            Self::Map(_) => 7,
            Self::Other(_) => 8,
        }
    }

    #[inline]
    fn shallow_eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => a == b,
            (Self::Other(a), Self::Other(b)) => a == b,
            _ => self.shallow_cmp(other).is_eq(),
        }
    }
}

/// What tells one [`Opaque`] from another.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identity {
    /// It holds only its type, and equals nothing.
    Unknown,
    /// An integer that is too large for [`Value::Int`].
    Number(u128),
    Address(usize),
}

impl Opaque {
    fn identity(&self) -> Identity {
        match (self.get::<u128>(), &self.value) {
            (Some(&number), _) => Identity::Number(number),
            (None, Some(value)) => Identity::Address(Arc::as_ptr(value).addr()),
            (None, None) => Identity::Unknown,
        }
    }
}

impl PartialEq for Opaque {
    fn eq(&self, other: &Self) -> bool {
        self.value.is_some() && self.identity() == other.identity()
    }
}

impl Clone for Value {
    #[inline]
    fn clone(&self) -> Self {
        match self {
            Self::Nil => Self::Nil,
            &Self::Bool(flag) => Self::Bool(flag),
            &Self::Int(number) => Self::Int(number),
            &Self::Float(number) => Self::Float(number),
            Self::Text(text) => Self::Text(text.clone()),
            Self::Object(object) => Self::Object(object.clone()),
            Self::List(_) | Self::Map(_) => self.clone_collection(),
            Self::Other(opaque) => Self::Other(opaque.clone()),
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        if !self.is_collection() {
            return self.shallow_eq(other);
        }
        self.nodes().zip(other.nodes()).all(|(a, b)| a.shallow_eq(b))
    }
}

/// As a person would type it: text is quoted. What is nested [too deeply](MAX_VALUE_DEPTH) is `…`.
impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Shown { value: self, depth: 0 }.fmt(f)
    }
}

struct Shown<'a> {
    value: &'a Value,
    depth: usize,
}

impl fmt::Debug for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inside = |value| Shown { value, depth: self.depth + 1 };
        match self.value {
            Value::Nil => f.pad("nil"),
            Value::Bool(value) => value.fmt(f),
            Value::Int(value) => value.fmt(f),
            Value::Float(value) => value.fmt(f),
            Value::Text(value) => value.fmt(f),
            Value::Object(value) => value.fmt(f),
            Value::Other(value) => value.fmt(f),
            _ if self.depth == MAX_VALUE_DEPTH => f.write_str("…"),
            Value::List(list) => f.debug_list().entries(list.iter().map(inside)).finish(),
            Value::Map(map) => f
                .debug_map()
                .entries(map.iter().map(|(key, it)| (inside(key), inside(it))))
                .finish(),
        }
    }
}
