//! [`Shape`]: what an inspector needs to know about a type to show and edit its values.

use crate::limits::MAX_KEY_PATH;
use crate::types::ty::Type;

/// The form that a type has as a [`Value`](crate::Value). An `Option` has that of its contents, and a
/// `Result` that of its `Ok`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// `()`, or a struct or variant with no fields.
    Nil,
    /// A `bool`.
    Bool,
    /// An integer.
    Int,
    /// A float.
    Float,
    /// Text.
    Text,
    /// An object or a class.
    Object,
    /// A list of any length.
    List,
    /// A list of this length: a tuple, a tuple struct or an array.
    Tuple(usize),
    /// A map with any keys.
    Map,
    /// A map with these keys: the fields of a struct or a variant, as declared, with their aliases.
    Struct(&'static [&'static str]),
    /// An enum with these variants. One with no fields is its name, and any other a map from its
    /// name to its contents.
    Enum(&'static [&'static str]),
    /// A value of any form, or of none.
    Other,
}

impl Shape {
    /// Whether a key path can go into a value of this shape.
    pub fn has_elements(self) -> bool {
        matches!(self, Self::List | Self::Tuple(_) | Self::Map | Self::Struct(_) | Self::Enum(_))
    }

    /// This shape, if `path` goes no further.
    pub(super) fn at_end_of(self, path: &[&str]) -> Option<Self> {
        path.is_empty().then_some(self)
    }
}

impl Type {
    /// The form that this type has as a [`Value`](crate::Value).
    pub fn shape(&'static self) -> Shape {
        self.shape_at("").unwrap_or(Shape::Other)
    }

    /// The shape of what the key path leads to inside a value of this type, such as `origin.x` or
    /// `0.name`. `None` if there is nothing there, or the path goes on into an object.
    pub fn shape_at(&'static self, path: &str) -> Option<Shape> {
        let keys = path.split_terminator('.').map(str::trim);
        let keys: Vec<_> = keys.take(MAX_KEY_PATH + 1).collect();
        if keys.len() > MAX_KEY_PATH { None } else { self.shape_at_keys(&keys) }
    }

    pub(super) fn shape_at_keys(&'static self, path: &[&str]) -> Option<Shape> {
        if self.handle().is_some() {
            return Shape::Object.at_end_of(path);
        }
        match (self.result_ops(), self.codec()) {
            (Some(result), _) => result.ok.shape_at_keys(path),
            (None, Some((codec, _))) => (codec.shape_at)(path),
            (None, None) => Shape::Other.at_end_of(path),
        }
    }

    /// The names of this struct's fields; empty for any other [shape](Self::shape).
    pub fn fields(&'static self) -> &'static [&'static str] {
        if let Shape::Struct(fields) = self.shape() { fields } else { &[] }
    }

    /// The names of this enum's variants; empty for any other [shape](Self::shape).
    pub fn variants(&'static self) -> &'static [&'static str] {
        if let Shape::Enum(variants) = self.shape() { variants } else { &[] }
    }
}
