//! Why a key could not be read, set or observed.

use std::error::Error;
use std::fmt;

use super::hint::Hint;
use crate::limits::MAX_KEY_PATH;
use crate::{Class, MethodError, Sel, SendError, Shape, ValueError};

/// A key or key path could not be read, set or observed.
#[doc(alias = "NSUndefinedKeyException")]
#[derive(Clone)]
#[non_exhaustive]
pub enum KeyError {
    /// The object has no public getter for the key. Make one with [`undefined`](Self::undefined).
    Undefined {
        /// The object's class.
        class: Class,
        /// The key.
        key: String,
        /// Why not, or what may have been meant.
        hint: Hint,
    },

    /// The object has no public setter for the key. Make one with
    /// [`not_settable`](Self::not_settable).
    NotSettable {
        /// The object's class.
        class: Class,
        /// The key.
        key: String,
        /// Why not, or what may have been meant.
        hint: Hint,
    },

    /// The key is a method that is neither a property nor a getter with a setter.
    NotObservable {
        /// The object's class.
        class: Class,
        /// The key.
        key: String,
    },

    /// [`keys_affecting`](crate::Object::keys_affecting) names a key path that cannot be followed.
    Dependency {
        /// The class that was asked.
        class: Class,
        /// The key that depends on the path.
        key: String,
        /// What is wrong with the path.
        reason: Box<KeyError>,
    },

    /// The key's setter could not be [monitored](crate::Object::monitor).
    Monitor {
        /// The key.
        key: String,
        /// Why not.
        reason: Box<MethodError>,
    },

    /// Nil was given for a key whose type cannot be nil.
    Nil {
        /// The object's class.
        class: Class,
        /// The key.
        key: String,
    },

    /// The value does not fit the setter.
    Value {
        /// The key.
        key: String,
        /// Why not.
        reason: Box<ValueError>,
    },

    /// A key in the middle of a path gave something that has no keys.
    NotAnObject {
        /// The key.
        key: String,
    },

    /// A list, a map, a struct or an enum on the path has no such element.
    NoElement {
        /// The path to it, from the last object on the way.
        path: String,
        /// The key that it lacks.
        key: String,
        /// Its shape.
        shape: Shape,
    },

    /// The path has an empty key.
    Malformed(String),

    /// The path has more than [`MAX_KEY_PATH`] keys.
    TooLong,

    /// A typed key was used on an object of another class.
    WrongClass {
        /// The key.
        key: &'static str,
        /// The class that the key was made for.
        expected: Class,
    },

    /// A message was not delivered, or the accessor [returned `Err`](SendError::returned).
    Send(SendError),
}

impl KeyError {
    /// Whether this says only that an element is not there at present, as in a list that is short.
    pub(super) fn is_absent_for_now(&self) -> bool {
        let Self::NoElement { key, shape, .. } = self else { return false };
        match shape {
            Shape::List => key.parse::<usize>().is_ok(),
            Shape::Struct(names) | Shape::Enum(names) => names.contains(&key.as_str()),
            _ => *shape == Shape::Map,
        }
    }

    /// Says that the instances of `class` cannot read `key`.
    #[cold]
    pub fn undefined(class: Class, key: &str) -> Self {
        let hint = Hint::for_key(class, key, Sel::lookup(key));
        Self::Undefined { class, key: key.to_owned(), hint }
    }

    /// Says that the instances of `class` cannot set `key`.
    #[cold]
    pub fn not_settable(class: Class, key: &str) -> Self {
        let hint = Hint::for_key(class, key, Sel::lookup_setter(key));
        Self::NotSettable { class, key: key.to_owned(), hint }
    }
}

impl fmt::Display for KeyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undefined { class, key, hint } => {
                write!(f, "`{class}` has no key {key:?}")?;
                hint.write(f, key)
            }
            Self::NotSettable { class, key, hint } => {
                write!(f, "`{class}` has no settable key {key:?}")?;
                hint.write(f, key)
            }
            Self::NotObservable { class, key } => write!(
                f,
                "the method `{key}` of `{class}` cannot be observed, since that would call it; if it \
                 only reads, mark it `#[property]` or give it a setter"
            ),
            Self::Dependency { class, key, reason } => {
                write!(f, "in the `keys_affecting` of `{class}` for {key:?}: {reason}")
            }
            Self::Monitor { key, reason } => write!(f, "cannot observe {key:?}: {reason}"),
            Self::Nil { class, key } => {
                write!(f, "the key {key:?} of `{class}` cannot be nil; give it a value")
            }
            Self::Value { key, reason } => write!(f, "cannot set {key:?}: {reason}"),
            Self::NotAnObject { key } => {
                write!(f, "the key {key:?} gives no object, so the key path must end there")
            }
            Self::NoElement { path, key, shape } => {
                write!(f, "{path:?} has no element {key:?}")?;
                match shape {
                    Shape::Struct(fields) => write!(f, "; its fields are {}", fields.join(", ")),
                    Shape::Enum(_) if self.is_absent_for_now() => {
                        f.write_str("; it is another variant")
                    }
                    Shape::Enum(variants) => {
                        write!(f, "; its variants are {}", variants.join(", "))
                    }
                    Shape::List | Shape::Tuple(_) => {
                        f.write_str("; give an index below its length, counted from 0")
                    }
                    _ => Ok(()),
                }
            }
            Self::Malformed(path) => write!(
                f,
                "{path:?} is not a key path; write keys with one dot between them, as in `owner.name`"
            ),
            Self::TooLong => {
                write!(f, "a key path has at most {MAX_KEY_PATH} keys; follow it in several steps")
            }
            Self::WrongClass { key, expected } => write!(
                f,
                "the key {key:?} belongs to `{expected}`, and the object is no kind of that"
            ),
            Self::Send(error) => error.fmt(f),
        }
    }
}

debug_as_display!(KeyError);

// By hand, because a derived `source` would be the box, and could not be downcast to what it holds.
impl Error for KeyError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        match self {
            Self::Dependency { reason, .. } => Some(&**reason),
            Self::Monitor { reason, .. } => Some(&**reason),
            Self::Value { reason, .. } => Some(&**reason),
            Self::Send(error) => error.source(),
            _ => None,
        }
    }
}

impl From<SendError> for KeyError {
    fn from(error: SendError) -> Self {
        Self::Send(error)
    }
}
