//! Key paths: keys with dots between them, each but the last of which gives an object or a collection.

use std::mem;

use smallvec::SmallVec;

use super::accessors::{self, Use};
use super::elements::{element_at, no_element, set_element, too_deep};
use crate::limits::MAX_KEY_PATH;
use crate::{Class, Id, KeyError, Object, Sel, Shape, Type, Value};

/// The keys of `path`, without the space around them. There is at least one.
pub(super) fn split(path: &str) -> Result<SmallVec<&str, 4>, KeyError> {
    let keys: SmallVec<_, 4> = path.split('.').map(str::trim).take(MAX_KEY_PATH + 1).collect();
    if keys.len() > MAX_KEY_PATH {
        return Err(KeyError::TooLong);
    }
    if keys.contains(&"") {
        return Err(KeyError::Malformed(path.to_owned()));
    }
    Ok(keys)
}

impl Object {
    /// The value at the end of `path`, such as `owner.name`, `frame.origin.x` or `children.0.name`;
    /// nil if anything on the way is nil.
    ///
    /// # Errors
    /// If the path is malformed, a key is undefined, or one in the middle gives something that has no
    /// keys. After a nil, a key is undefined if neither the class that the getter declares nor a
    /// subclass has it.
    #[doc(alias = "valueForKeyPath")]
    pub fn value_for_key_path(&self, path: &str) -> Result<Value, KeyError> {
        self.at_end_of(&split(path)?, Use::Read, |object, keys, value| match value {
            None => object.value_for_key(keys[0]),
            Some(mut value) => Ok(mem::take(element_at(object, keys, &mut value)?)),
        })
    }

    /// Sets the value at the end of `path`; does nothing if anything on the way is nil.
    ///
    /// Where the path ends inside a list, a map or a struct, that is read, changed and set whole. A
    /// map gains a key that it lacks.
    ///
    /// # Errors
    /// As [`value_for_key_path`](Self::value_for_key_path) and
    /// [`set_value_for_key`](Self::set_value_for_key).
    #[doc(alias = "setValue:forKeyPath:")]
    pub fn set_value_for_key_path(&self, path: &str, value: Value) -> Result<(), KeyError> {
        if let Err(reason) = value.check_depth() {
            return Err(too_deep(path, value, reason));
        }
        let outcome = self.at_end_of(&split(path)?, Use::Set, |object, keys, whole| match whole {
            None => object.set_value_for_key(keys[0], value),
            Some(whole) => set_element(object, keys, whole, value),
        });
        outcome.map_err(|error| match error {
            KeyError::Value { reason, .. } => KeyError::Value { key: path.to_owned(), reason },
            other => other,
        })
    }

    /// Hands `finish` the last object on the path and the keys from there on, unless something on the
    /// way is nil. If there are several keys, it also gets the value of the first.
    #[inline]
    fn at_end_of<R: Default>(
        &self,
        mut keys: &[&str],
        purpose: Use,
        finish: impl FnOnce(&Self, &[&str], Option<Value>) -> Result<R, KeyError>,
    ) -> Result<R, KeyError> {
        let mut reached = None;
        while keys.len() > 1 {
            let object = reached.as_deref().unwrap_or(self);
            match object.next_on_path(keys, purpose)? {
                Next::Object { object, keys_used } => {
                    reached = Some(object);
                    keys = &keys[keys_used..];
                }
                Next::Inside(value) => return finish(object, keys, Some(value)),
                Next::Nil => return Ok(R::default()),
            }
        }
        finish(reached.as_deref().unwrap_or(self), keys, None)
    }

    /// Follows two or more `keys` as far as the next object, but never follows the last.
    #[inline]
    pub(super) fn next_on_path(&self, keys: &[&str], purpose: Use) -> Result<Next, KeyError> {
        match self.value_for_key(keys[0])? {
            Value::Object(object) => Ok(Next::Object { object, keys_used: 1 }),
            Value::Nil => check_after_nil(self, keys[0], &keys[1..], purpose).map(|()| Next::Nil),
            value => self.next_inside(value, keys),
        }
    }

    /// As [`next_on_path`](Self::next_on_path), inside the `value` of the first key.
    fn next_inside(&self, value: Value, keys: &[&str]) -> Result<Next, KeyError> {
        let mut here = &value;
        for keys_used in 1..keys.len() {
            match here {
                Value::Object(object) => {
                    return Ok(Next::Object { object: object.clone(), keys_used });
                }
                Value::Nil => return Ok(Next::Nil),
                _ if here.is_collection() && keys_used + 1 == keys.len() => {}
                _ => {
                    let missing = || no_element(self, &keys[..=keys_used], here);
                    here = here.element(keys[keys_used]).ok_or_else(missing)?;
                }
            }
        }
        Ok(Next::Inside(value))
    }
}

/// Where the first keys of a path lead.
pub(super) enum Next {
    Object {
        object: Id<Object>,
        keys_used: usize,
    },
    /// To no further object. This is the value of the first key, and the path ends inside it.
    Inside(Value),
    Nil,
}

/// Checks the `rest` of a path, whose `nil_key` of `object` is nil, against the declared types.
fn check_after_nil(
    object: &Object,
    nil_key: &str,
    rest: &[&str],
    purpose: Use,
) -> Result<(), KeyError> {
    let Some(getter) = Sel::lookup(nil_key).and_then(|it| object.signature_for(it)) else {
        return Ok(());
    };
    // What the previous key may give. Subclasses can each declare one key with a type of their own.
    let mut types = Types::from_iter([getter.result()]);
    let mut previous = nil_key;
    for (index, &key) in rest.iter().enumerate() {
        let is_last = index + 1 == rest.len();
        let purpose = if is_last || purpose == Use::Observe { purpose } else { Use::Read };
        let classes: Classes = types.iter().filter_map(|ty| ty.object_class()).collect();
        if types.iter().any(|ty| ty.shape().has_elements()) {
            let lacks_key = |ty: &&'static Type| matches!(ty.shape(), Shape::Struct(fields) if !fields.contains(&key));
            if !types.iter().all(lacks_key) {
                return Ok(());
            }
            let (path, shape) = (previous.to_owned(), types[0].shape());
            return Err(KeyError::NoElement { path, key: key.to_owned(), shape });
        }
        if classes.is_empty() {
            return Err(KeyError::NotAnObject { key: previous.to_owned() });
        }
        let Some(next_types) = types_of_key(classes, key, purpose)? else { return Ok(()) };
        types = next_types;
        previous = key;
    }
    Ok(())
}

type Types = SmallVec<&'static Type, 2>;
type Classes = SmallVec<Class, 2>;

/// The types that `key` has in `classes` and their subclasses; `None` if there is no telling.
fn types_of_key(mut classes: Classes, key: &str, purpose: Use) -> Result<Option<Types>, KeyError> {
    let mut types = Types::new();
    let mut is_found = false;
    let mut first_error = None;
    while let Some(class) = classes.pop() {
        // A handle to an `Object` may hold anything, a proxy or a class included.
        if class == Class::of::<Object>() {
            return Ok(None);
        }
        match accessors::check_on_class(class, key, purpose) {
            Ok(ty) => {
                is_found = true;
                types.extend(ty.filter(|ty| !types.contains(ty)));
            }
            Err(_) if accessors::answers_any_key(class, purpose) => return Ok(None),
            Err(error) => {
                first_error.get_or_insert(error);
                classes.extend(class.subclasses());
            }
        }
    }
    match first_error {
        Some(error) if !is_found => Err(error),
        _ => Ok(Some(types)),
    }
}
