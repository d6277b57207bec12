//! [`Map`]: the form of maps and structs.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::{fmt, mem};

use super::Value;

/// Values by key, in the order of their keys. A key is any value, and a struct's are its fields' names.
///
/// ```
/// use objc_core::{Map, Value};
///
/// let mut point = Map::from([("y", 2), ("x", 1)]);
/// point.insert("z", 3);
/// assert_eq!(point.get("x"), Some(&Value::Int(1)));
/// assert_eq!(point.to_string(), r#"{"x": 1, "y": 2, "z": 3}"#);
/// ```
#[doc(alias = "NSDictionary")]
#[derive(Clone, Default)]
pub struct Map(BTreeMap<MapKey, Value>);

#[derive(Clone)]
struct MapKey(Value);

impl Ord for MapKey {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for MapKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for MapKey {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for MapKey {}

impl Map {
    /// An empty map.
    pub const fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// The number of keys.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The value for `key`.
    pub fn get(&self, key: impl Into<Value>) -> Option<&Value> {
        self.0.get(&MapKey(key.into()))
    }

    /// The value for `key`, to change.
    pub fn get_mut(&mut self, key: impl Into<Value>) -> Option<&mut Value> {
        self.0.get_mut(&MapKey(key.into()))
    }

    /// Sets the value for `key`, and returns the one that it had.
    pub fn insert(&mut self, key: impl Into<Value>, value: impl Into<Value>) -> Option<Value> {
        self.0.insert(MapKey(key.into()), value.into())
    }

    /// Takes `key` out, and returns its value.
    pub fn remove(&mut self, key: impl Into<Value>) -> Option<Value> {
        self.0.remove(&MapKey(key.into()))
    }

    /// Each key with its value.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Value, &Value)> + ExactSizeIterator {
        self.0.iter().map(|(key, value)| (&key.0, value))
    }

    /// Takes every key out, with its value.
    pub fn drain(&mut self) -> impl ExactSizeIterator<Item = (Value, Value)> + use<> {
        mem::take(&mut self.0).into_iter().map(|(key, value)| (key.0, value))
    }
}

/// Frees what is nested in a loop, where the derived drop would recurse.
impl Drop for Map {
    fn drop(&mut self) {
        for (key, value) in self.drain() {
            key.discard();
            value.discard();
        }
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<K: Into<Value>, V: Into<Value>> FromIterator<(K, V)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        Self(entries.into_iter().map(|(key, value)| (MapKey(key.into()), value.into())).collect())
    }
}

impl<K: Into<Value>, V: Into<Value>, const N: usize> From<[(K, V); N]> for Map {
    fn from(entries: [(K, V); N]) -> Self {
        entries.into_iter().collect()
    }
}

impl From<Map> for Value {
    fn from(map: Map) -> Self {
        Self::Map(map)
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl fmt::Display for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
