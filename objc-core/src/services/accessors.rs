//! Which methods are a key's getter and setter, and whether a class has the key for some use.

use crate::{
    Class, KeyError, Method, Object, Origin, Sel, SendError, Signature, Type, sel, try_msg_send,
};

/// What is to be done with a key.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    /// It needs a public getter.
    Read,
    /// It needs a public setter.
    Set,
    /// It must be a property, or a getter with a setter.
    Observe,
    /// It is only named, in `changing` or `keys_affecting`. Any getter, setter or field will do.
    Mention,
}

/// A getter or a setter.
#[derive(Clone, Copy)]
pub(super) struct Accessor {
    pub(super) selector: Sel,
    pub(super) signature: &'static Signature,
}

#[inline]
fn accessor(class: Class, selector: Sel, parameters: usize) -> Option<Accessor> {
    let signature = class.method_signature(selector)?;
    (signature.parameters().len() == parameters).then_some(Accessor { selector, signature })
}

/// The method `key`, public or not, if it takes nothing and returns something.
#[inline]
pub(super) fn getter(class: Class, key: &str) -> Option<Accessor> {
    accessor(class, Sel::lookup(key)?, 0).filter(|it| !it.signature.result().is::<()>())
}

/// The method `set_key:`, public or not.
#[inline]
pub(super) fn setter(class: Class, key: &str) -> Option<Accessor> {
    accessor(class, Sel::lookup_setter(key)?, 1)
}

#[inline]
pub(super) fn public_getter(class: Class, key: &str) -> Option<Accessor> {
    getter(class, key).filter(|it| !class.hides(it.selector))
}

#[inline]
pub(super) fn public_setter(class: Class, key: &str) -> Option<Accessor> {
    setter(class, key).filter(|it| !class.hides(it.selector))
}

/// The class of `object`, or an error where [`Object::class`] would panic.
#[inline]
pub(super) fn class_to_search(object: &Object) -> Result<Class, SendError> {
    let _: bool = try_msg_send![object, is_proxy]?;
    Ok(object.class())
}

/// Whether `key` has a getter that no source declares, and is not yet observable.
pub(super) fn is_lone_runtime_getter(class: Class, key: &str) -> bool {
    getter(class, key)
        .is_some_and(|it| !is_observable(class, key) && class.declaration(it.selector).is_none())
}

fn is_observable(class: Class, key: &str) -> bool {
    let is_declared = |setter| class.declaration(setter).is_some();
    setter(class, key).is_some()
        || class.property(key).is_some()
        || Sel::lookup_setter(key).is_some_and(is_declared)
}

/// Checks that the accessors of `class` allow `purpose`. Returns the type of the key's value, if it
/// has a getter.
pub(super) fn check_on_class(
    class: Class,
    key: &str,
    purpose: Use,
) -> Result<Option<&'static Type>, KeyError> {
    let getter = getter(class, key);
    let is_readable = || getter.is_some_and(|it| !class.hides(it.selector));
    match purpose {
        Use::Set if public_setter(class, key).is_none() => Err(KeyError::not_settable(class, key)),
        Use::Read | Use::Observe if !is_readable() => Err(KeyError::undefined(class, key)),
        Use::Observe if !is_observable(class, key) => {
            Err(KeyError::NotObservable { class, key: key.to_owned() })
        }
        Use::Mention if getter.is_none() && !has_other_trace(class, key) => {
            Err(KeyError::undefined(class, key))
        }
        _ => Ok(getter.map(|it| it.signature.result())),
    }
}

/// Whether `key` is a field, has a setter, or is declared with no body yet.
fn has_other_trace(class: Class, key: &str) -> bool {
    class.field(key).is_some() || setter(class, key).is_some() || class.property(key).is_some()
}

/// Checks that `key` of `object` can be observed or mentioned, without calling its getter. A getter
/// need not be public, since a typed key can reach one that is not.
pub(super) fn check_on_object(object: &Object, key: &str, purpose: Use) -> Result<(), KeyError> {
    let class = object.class();
    let has_getter = getter(class, key).is_some();
    match purpose {
        Use::Mention if has_getter || has_other_trace(class, key) => Ok(()),
        Use::Mention if answers_any_key(class, purpose) => Ok(()),
        _ if !has_getter => object.value_for_key(key).map(drop),
        _ if is_observable(class, key) => Ok(()),
        _ => Err(KeyError::NotObservable { class, key: key.to_owned() }),
    }
}

/// Whether `class` has its own way with keys that have no accessor, so that any key may exist.
pub(super) fn answers_any_key(class: Class, purpose: Use) -> bool {
    let read = [sel!(value_for_key:), sel!(value_for_undefined_key:)];
    let set = [sel!(set_value_for_key:value:), sel!(set_value_for_undefined_key:value:)];
    let is_default = |method: Method| {
        method.owner() == Class::of::<Object>()
            && method.origin() == Origin::Class
            && method.interceptions() == 0
    };
    let hooks = if purpose == Use::Set { set } else { read };
    !hooks.into_iter().all(|hook| class.method(hook).is_some_and(is_default))
}
