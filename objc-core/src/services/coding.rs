//! Key-value coding: the key `foo` means the public messages `foo` and `set_foo:`.

use smallvec::SmallVec;

use super::call::suggestion;
use crate::limits::MAX_KEY_PATH;
use crate::{
    Class, Id, Object, Sel, SendError, Signature, Value, ValueError, objc_methods, try_msg_send,
};

/// A key or key path could not be read, set or observed.
#[doc(alias = "NSUndefinedKeyException")]
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
pub enum KeyError {
    /// The object has no public getter for the key.
    #[error("`{class}` has no key {key:?}{}", undefined(*class, key, Sel::lookup(key)))]
    Undefined {
        /// The object's class.
        class: Class,
        /// The key.
        key: String,
    },

    /// The object has no public setter for the key.
    #[error("`{class}` has no settable key {key:?}{}", undefined(*class, key, Sel::lookup_setter(key)))]
    NotSettable {
        /// The object's class.
        class: Class,
        /// The key.
        key: String,
    },

    /// Nil was given for a key whose type cannot be nil.
    #[error("the key {key:?} of `{class}` cannot be nil; give it a value")]
    Nil {
        /// The object's class.
        class: Class,
        /// The key.
        key: String,
    },

    /// The value does not fit the setter.
    #[error("cannot set {key:?}: {reason}")]
    Value {
        /// The key.
        key: String,
        /// Why not.
        reason: Box<ValueError>,
    },

    /// A key in the middle of a path gave something that has no keys.
    #[error("the key {key:?} gives no object, so the key path must end there")]
    NotAnObject {
        /// The key.
        key: String,
    },

    /// The path has an empty key.
    #[error("{0:?} is not a key path; write keys with one dot between them, as in `owner.name`")]
    Malformed(String),

    /// The path has more than [`MAX_KEY_PATH`] keys.
    #[error("a key path has at most {MAX_KEY_PATH} keys; follow it in several steps")]
    TooLong,

    /// A typed key was used on an object of another class.
    #[error("the key {key:?} belongs to `{expected}`, and the object is no kind of that")]
    WrongClass {
        /// The key.
        key: &'static str,
        /// The class that the key was made for.
        expected: Class,
    },

    /// A message was not delivered.
    #[error(transparent)]
    Send(#[from] SendError),
}

debug_as_display!(KeyError);

fn undefined(class: Class, key: &str, accessor: Option<Sel>) -> String {
    let has = |selector: Sel| class.declaration(selector).is_some();
    match accessor {
        Some(accessor) if class.hides(accessor) => format!("; `{accessor}` is not `pub`"),
        Some(accessor) if has(accessor) => format!("; `{accessor}` is no accessor"),
        _ if Sel::lookup(key).is_some_and(has) => "; it is read-only".into(),
        _ if class.field(key).is_some() => "; mark the field `#[property]`".into(),
        _ => suggestion(class, key),
    }
}

/// The keys of `path`, without the space around them.
pub(super) fn keys(path: &str) -> Result<SmallVec<&str, 4>, KeyError> {
    let keys: SmallVec<_, 4> = path.split('.').map(str::trim).take(MAX_KEY_PATH + 1).collect();
    match keys.len() {
        ..=MAX_KEY_PATH if keys.contains(&"") => Err(KeyError::Malformed(path.to_owned())),
        ..=MAX_KEY_PATH => Ok(keys),
        _ => Err(KeyError::TooLong),
    }
}

#[objc_methods]
impl Object {
    /// The value of the public getter `key`, or else what
    /// [`value_for_undefined_key`](Self::value_for_undefined_key) says.
    ///
    /// ```
    /// use objc_core::prelude::*;
    ///
    /// #[objc_class]
    /// #[derive(Default)]
    /// struct Dog { base: Object, #[property] pub age: Ivar<u8> }
    ///
    /// let dog = Id::new(Dog::default());
    /// dog.set_value_for_key("age", 3.into())?;
    /// assert_eq!(dog.value_for_key("age")?, Value::Int(3));
    /// assert!(dog.set_value_for_key("age", 3.5.into()).is_err());
    /// # Ok::<(), objc_core::KeyError>(())
    /// ```
    ///
    /// # Errors
    /// If the key is undefined.
    #[doc(alias = "valueForKey")]
    pub fn value_for_key(&self, key: &str) -> Result<Value, KeyError> {
        match self.accessor(Sel::lookup(key), 0).filter(|(_, it)| !it.result().is::<()>()) {
            Some((getter, _)) => self.perform_for_value(getter, &mut []),
            None => self.value_for_undefined_key(key),
        }
    }

    /// Sends `value` to the public setter `set_key:`, or else to
    /// [`set_value_for_undefined_key`](Self::set_value_for_undefined_key). Either way, observers of
    /// the key hear of it once.
    ///
    /// # Errors
    /// If the key is undefined, or the value does not fit.
    #[doc(alias = "setValue:forKey:")]
    pub fn set_value_for_key(&self, key: &str, value: Value) -> Result<(), KeyError> {
        let Some((setter, signature)) = self.accessor(Sel::lookup_setter(key), 1) else {
            return self.try_changing(key, || self.set_value_for_undefined_key(key, value));
        };
        match value.to_argument(signature.parameters()[0]) {
            Ok(argument) => {
                self.try_changing(key, || self.perform_for_value(setter, &mut [argument]).map(drop))
            }
            Err(_) if value.is_nil() => self.set_nil_value_for_key(key),
            Err(reason) => Err(KeyError::Value { key: key.to_owned(), reason: Box::new(reason) }),
        }
    }

    /// Override this to answer for keys that have no public getter.
    ///
    /// # Errors
    /// By default, always.
    #[doc(alias = "valueForUndefinedKey")]
    pub fn value_for_undefined_key(&self, key: &str) -> Result<Value, KeyError> {
        Err(KeyError::Undefined { class: self.class(), key: key.to_owned() })
    }

    /// Override this to store keys that have no public setter.
    ///
    /// # Errors
    /// By default, always.
    #[doc(alias = "setValue:forUndefinedKey:")]
    pub fn set_value_for_undefined_key(&self, key: &str, _value: Value) -> Result<(), KeyError> {
        Err(KeyError::NotSettable { class: self.class(), key: key.to_owned() })
    }

    /// Override this to give nil a meaning for keys whose type cannot be nil.
    ///
    /// # Errors
    /// By default, always.
    #[doc(alias = "setNilValueForKey")]
    pub fn set_nil_value_for_key(&self, key: &str) -> Result<(), KeyError> {
        Err(KeyError::Nil { class: self.class(), key: key.to_owned() })
    }
}

impl Object {
    #[inline]
    fn accessor(&self, selector: Option<Sel>, arity: usize) -> Option<(Sel, &'static Signature)> {
        let (class, selector) = (self.class(), selector?);
        let signature = class.method_signature(selector)?;
        (signature.parameters().len() == arity && !class.hides(selector))
            .then_some((selector, signature))
    }

    /// The value at the end of `path`, such as `owner.name`; nil if any object on the way is nil.
    ///
    /// # Errors
    /// If the path is malformed, a key is undefined, or one in the middle gives no object.
    #[doc(alias = "valueForKeyPath")]
    pub fn value_for_key_path(&self, path: &str) -> Result<Value, KeyError> {
        let read = |object: &Self, key: &str| try_msg_send![object, value_for_key: key]?;
        Ok(self.at_end_of(path, read)?.unwrap_or_default())
    }

    /// Sets the value at the end of `path`; does nothing if any object on the way is nil.
    ///
    /// # Errors
    /// As [`value_for_key_path`](Self::value_for_key_path), or if the value does not fit.
    #[doc(alias = "setValue:forKeyPath:")]
    pub fn set_value_for_key_path(&self, path: &str, value: Value) -> Result<(), KeyError> {
        let write =
            |object: &Self, key: &str| try_msg_send![object, set_value_for_key: key, value: value]?;
        self.at_end_of(path, write).map(drop)
    }

    /// Hands `finish` the last key of `path` and the object that has it, unless that is nil.
    fn at_end_of<R>(
        &self,
        path: &str,
        finish: impl FnOnce(&Self, &str) -> Result<R, KeyError>,
    ) -> Result<Option<R>, KeyError> {
        let keys = keys(path)?;
        let (last, way) = keys.split_last().expect("splitting gives at least one key");
        let mut reached = None;
        for key in way {
            match reached.as_deref().unwrap_or(self).object_for_key(key)? {
                None => return Ok(None),
                next => reached = next,
            }
        }
        finish(reached.as_deref().unwrap_or(self), last).map(Some)
    }

    /// One step along a key path.
    pub(super) fn object_for_key(&self, key: &str) -> Result<Option<Id<Self>>, KeyError> {
        match try_msg_send![self, value_for_key: key]?? {
            Value::Nil => Ok(None),
            Value::Object(object) => Ok(Some(object)),
            _ => Err(KeyError::NotAnObject { key: key.to_owned() }),
        }
    }
}
