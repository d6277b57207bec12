//! Key paths: keys with dots between them, each but the last of which gives an object.

use smallvec::SmallVec;

use super::accessors::{self, Use};
use crate::limits::MAX_KEY_PATH;
use crate::{Class, Id, KeyError, Object, Sel, Type, Value};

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
    /// The value at the end of `path`, such as `owner.name`; nil if any object on the way is nil.
    ///
    /// # Errors
    /// If the path is malformed, a key is undefined, or one in the middle gives no object. After a
    /// nil, a key is undefined if neither the class that the getter declares nor a subclass has it.
    #[doc(alias = "valueForKeyPath")]
    pub fn value_for_key_path(&self, path: &str) -> Result<Value, KeyError> {
        self.at_end_of(path, Use::Read, Self::value_for_key)
    }

    /// Sets the value at the end of `path`; does nothing if any object on the way is nil.
    ///
    /// # Errors
    /// As [`value_for_key_path`](Self::value_for_key_path) and
    /// [`set_value_for_key`](Self::set_value_for_key).
    #[doc(alias = "setValue:forKeyPath:")]
    pub fn set_value_for_key_path(&self, path: &str, value: Value) -> Result<(), KeyError> {
        self.at_end_of(path, Use::Set, |object, key| object.set_value_for_key(key, value))
    }

    /// Hands `finish` the last key of `path` and the object that has it, unless that is nil.
    fn at_end_of<R: Default>(
        &self,
        path: &str,
        purpose: Use,
        finish: impl FnOnce(&Self, &str) -> Result<R, KeyError>,
    ) -> Result<R, KeyError> {
        let keys = split(path)?;
        let (last, way) = keys.split_last().expect("splitting gives at least one key");
        let mut reached = None;
        for (index, key) in way.iter().enumerate() {
            let object = reached.as_deref().unwrap_or(self);
            let Some(next) = object.object_for_key(key)? else {
                check_after_nil(object, key, &keys[index + 1..], purpose)?;
                return Ok(R::default());
            };
            reached = Some(next);
        }
        finish(reached.as_deref().unwrap_or(self), last)
    }

    /// One step along a key path.
    pub(super) fn object_for_key(&self, key: &str) -> Result<Option<Id<Self>>, KeyError> {
        match self.value_for_key(key)? {
            Value::Nil => Ok(None),
            Value::Object(object) => Ok(Some(object)),
            _ => Err(KeyError::NotAnObject { key: key.to_owned() }),
        }
    }
}

/// Checks the `rest` of a path, whose `nil_key` of `object` is nil, against the declared types.
pub(super) fn check_after_nil(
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
