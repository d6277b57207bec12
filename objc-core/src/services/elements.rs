//! The part of a key path that lies inside a list, a map or a struct.
//!
//! In each function, the first of `keys` is a key of `object`, and the rest go into its value.

use crate::{KeyError, Object, Sel, Shape, Value, ValueError};

/// Refuses to set `key` to `value`, which may be too deep even for a plain drop.
#[cold]
pub(super) fn too_deep(key: &str, value: Value, reason: ValueError) -> KeyError {
    value.discard();
    KeyError::Value { key: key.to_owned(), reason: Box::new(reason) }
}

/// What `keys` lead to inside `whole`, which is the value of the first.
pub(super) fn element_at<'v>(
    object: &Object,
    keys: &[&str],
    whole: &'v mut Value,
) -> Result<&'v mut Value, KeyError> {
    let mut here = whole;
    for (index, key) in keys.iter().enumerate().skip(1) {
        if here.element(key).is_none() {
            return Err(no_element(object, &keys[..=index], here));
        }
        here = here.element_mut(key).expect("the element has just been found");
    }
    Ok(here)
}

/// Puts `element` where `keys` lead to inside `whole`, and sets the first key to that.
pub(super) fn set_element(
    object: &Object,
    keys: &[&str],
    mut whole: Value,
    element: Value,
) -> Result<(), KeyError> {
    let (&last, way) = keys.split_last().expect("there are several keys");
    let parent = element_at(object, way, &mut whole)?;
    if let Some(place) = parent.element_mut(last) {
        *place = element;
        return object.set_value_for_key(keys[0], whole);
    }
    let missing = no_element(object, keys, parent);
    // A struct may leave out a field that it has.
    let is_field = matches!(declared_shape(object, way), Some(Shape::Struct(fields)) if fields.contains(&last));
    if !matches!(parent, Value::Map(_)) || !(is_field || missing.is_absent_for_now()) {
        return Err(missing);
    }
    let set_with_key = |key: Value| {
        let mut whole = whole.clone();
        if let Value::Map(map) = element_at(object, way, &mut whole)? {
            map.insert(key, element.clone());
        }
        object.set_value_for_key(keys[0], whole)
    };
    // The path does not say whether a new key such as `7` is text.
    match (set_with_key(last.into()), last.parse::<Value>()) {
        (Err(KeyError::Value { .. }), Ok(key)) if !matches!(key, Value::Text(_)) => {
            set_with_key(key)
        }
        (outcome, _) => outcome,
    }
}

/// Says that `parent`, to which all but the last of `keys` lead, lacks the last.
#[cold]
pub(super) fn no_element(object: &Object, keys: &[&str], parent: &Value) -> KeyError {
    let (&key, way) = keys.split_last().expect("there are several keys");
    let shape = match (declared_shape(object, way), parent) {
        (Some(shape), _) if shape.has_elements() => shape,
        (_, Value::List(_)) => Shape::List,
        (_, Value::Map(_)) => Shape::Map,
        _ => return KeyError::NotAnObject { key: way.join(".") },
    };
    KeyError::NoElement { path: way.join("."), key: key.to_owned(), shape }
}

fn declared_shape(object: &Object, keys: &[&str]) -> Option<Shape> {
    object.signature_for(Sel::lookup(keys[0])?)?.result().shape_at(&keys[1..].join("."))
}
