//! What can be observed: a typed key, or a key path in a string.

use std::fmt;

use crate::{Class, KeyError, ObjcClass, Object, Value};

/// A property of the class `C` whose getter returns a `T`. Make one with [`key!`](crate::key).
pub struct Key<C, T> {
    name: &'static str,
    get: fn(&C) -> T,
}

/// The typed [`Key`] of a property: `key!(Player.health)`.
///
/// The getter may be inherited or come from a category, and must be visible here.
#[doc(alias = "keyPath")]
#[macro_export]
macro_rules! key {
    ($($class:ident)::+ . $getter:ident) => {
        $crate::Key::new(::core::stringify!($getter), |object: &$($class)::+| object.$getter())
    };
}

impl<C, T> Key<C, T> {
    /// The key `name`, whose value `get` reads. [`key!`](crate::key) writes both for you.
    pub const fn new(name: &'static str, get: fn(&C) -> T) -> Self {
        let name = if let [b'r', b'#', ..] = name.as_bytes() { name.split_at(2).1 } else { name };
        Self { name, get }
    }

    /// The key as a string.
    pub fn name(&self) -> &'static str {
        self.name
    }
}

impl<C, T> Clone for Key<C, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C, T> Copy for Key<C, T> {}

impl<C, T> fmt::Debug for Key<C, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Key({})", self.name)
    }
}

/// What [`Object::observe`] takes: a [`Key`], which gives typed values, or a key path in a string,
/// which gives [`Value`]s. It is any [`LocalObservable`] whose values may go to another thread.
pub trait Observable: LocalObservable<Value: Send> {
    /// The same key, with `()` for its values, so that its getter is not called on each change.
    fn without_values(self) -> impl Observable<Value = ()>
    where
        Self: Sized,
    {
        Unread(self)
    }
}

impl<K: LocalObservable<Value: Send> + ?Sized> Observable for K {}

/// What [`LocalObject::observe`](crate::LocalObject::observe) takes: as [`Observable`], with values
/// that need not be `Send`. Implement this one for a kind of key of your own.
pub trait LocalObservable {
    /// The type of the old and new values.
    type Value: Clone + 'static;

    /// The key path.
    fn path(&self) -> &str;

    /// How to read the value from the observed object, given that and the key path.
    fn reader(
        &self,
    ) -> impl Fn(&Object, &str) -> Result<Self::Value, KeyError> + Send + Sync + 'static;

    /// Makes sure that `object` has this key, before it is observed.
    ///
    /// # Errors
    /// If the value cannot be read.
    fn check(&self, object: &Object) -> Result<(), KeyError> {
        self.reader()(object, self.path()).map(drop)
    }
}

impl<C: ObjcClass, T: Clone + 'static> Key<C, T> {
    /// As [`Observable::without_values`], whether or not the values are `Send`.
    pub fn without_values(self) -> impl Observable<Value = ()> {
        Unread(self)
    }
}

impl<C: ObjcClass, T: Clone + 'static> LocalObservable for Key<C, T> {
    type Value = T;

    fn path(&self) -> &str {
        self.name
    }

    fn reader(&self) -> impl Fn(&Object, &str) -> Result<T, KeyError> + Send + Sync + 'static {
        let Self { name, get } = *self;
        let wrong_class = move || KeyError::WrongClass { key: name, expected: Class::of::<C>() };
        move |object, _| object.downcast_ref().map(get).ok_or_else(wrong_class)
    }
}

impl<S: AsRef<str> + ?Sized> LocalObservable for &S {
    type Value = Value;

    fn path(&self) -> &str {
        self.as_ref()
    }

    fn reader(&self) -> impl Fn(&Object, &str) -> Result<Value, KeyError> + Send + Sync + 'static {
        read_path
    }
}

fn read_path(object: &Object, path: &str) -> Result<Value, KeyError> {
    let is_plain_key = path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'.');
    if is_plain_key {
        return object.value_for_key(path);
    }
    match object.value_for_key_path(path) {
        Err(error) if error.is_absent_for_now() => Ok(Value::Nil),
        outcome => outcome,
    }
}

struct Unread<K>(K);

impl<K: LocalObservable> LocalObservable for Unread<K> {
    type Value = ();

    fn path(&self) -> &str {
        self.0.path()
    }

    fn reader(&self) -> impl Fn(&Object, &str) -> Result<(), KeyError> + Send + Sync + 'static {
        read_nothing
    }

    fn check(&self, object: &Object) -> Result<(), KeyError> {
        self.0.check(object)
    }
}

fn read_nothing(_: &Object, _: &str) -> Result<(), KeyError> {
    Ok(())
}
