//! Key-value coding: the key `foo` means the public messages `foo` and `set_foo:`.

use std::slice;

use super::accessors::{Accessor, public_getter, public_setter};
use super::elements::too_deep;
use crate::{KeyError, Object, SendError, Value, objc_methods};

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
    /// If the key is undefined, or the getter [returns `Err`](SendError::returned).
    #[doc(alias = "valueForKey")]
    #[__or_else(undelivered)]
    pub fn value_for_key(&self, key: &str) -> Result<Value, KeyError> {
        match public_getter(self.class(), key) {
            Some(getter) => self.perform_for_value(getter.selector, &mut []),
            None => self.value_for_undefined_key(key),
        }
    }

    /// Sends `value` to the public setter `set_key:`, or else to
    /// [`set_value_for_undefined_key`](Self::set_value_for_undefined_key). Either way, observers of
    /// the key hear of it once.
    ///
    /// # Errors
    /// If the key is undefined, the value does not fit, or the setter
    /// [returns `Err`](SendError::returned). Observers then hear nothing.
    #[doc(alias = "setValue:forKey:")]
    #[__or_else(undelivered)]
    pub fn set_value_for_key(&self, key: &str, value: Value) -> Result<(), KeyError> {
        if let Err(reason) = value.check_depth() {
            return Err(too_deep(key, value, reason));
        }
        let Some(Accessor { selector, signature }) = public_setter(self.class(), key) else {
            return self.setting_by_key(key, || self.set_value_for_undefined_key(key, value));
        };
        if value.is_nil() && value.to_argument(signature.parameters()[0]).is_err() {
            return self.set_nil_value_for_key(key);
        }
        let unfit = |_, reason| KeyError::Value { key: key.to_owned(), reason: Box::new(reason) };
        self.setting_by_key(key, || {
            self.perform_with_values(selector, signature, slice::from_ref(&value), unfit).map(drop)
        })
    }

    /// Override this to answer for keys that have no public getter.
    ///
    /// # Errors
    /// By default, always.
    #[doc(alias = "valueForUndefinedKey")]
    #[__or_else(undelivered)]
    pub fn value_for_undefined_key(&self, key: &str) -> Result<Value, KeyError> {
        Err(KeyError::undefined(self.class(), key))
    }

    /// Override this to store keys that have no public setter.
    ///
    /// # Errors
    /// By default, always.
    #[doc(alias = "setValue:forUndefinedKey:")]
    #[__or_else(undelivered)]
    pub fn set_value_for_undefined_key(&self, key: &str, _value: Value) -> Result<(), KeyError> {
        Err(KeyError::not_settable(self.class(), key))
    }

    /// Override this to give nil a meaning for keys whose type cannot be nil.
    ///
    /// # Errors
    /// By default, always.
    #[doc(alias = "setNilValueForKey")]
    #[__or_else(undelivered)]
    pub fn set_nil_value_for_key(&self, key: &str) -> Result<(), KeyError> {
        Err(KeyError::Nil { class: self.class(), key: key.to_owned() })
    }
}

/// What the methods above return if their message reaches no body, as on a proxy with no target.
fn undelivered<T>(_: &Object, error: SendError) -> Result<T, KeyError> {
    Err(error.into())
}
