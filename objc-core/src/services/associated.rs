//! Associated values: state that a category, or anyone, keeps on an object or a class.

use std::any::{Any, type_name};
use std::fmt;
use std::sync::OnceLock;

use crate::{AttachmentKey, Ivar, Object};

/// The keys that an object has had a value for.
static USED: AttachmentKey<Ivar<Vec<&'static dyn AnyKey>>> = AttachmentKey::new();

/// Names one associated value of type `T`. Declare it as a `static`.
///
/// An object's associated values can be read during its `#[dealloc]` hooks, and are dropped after
/// its fields. Objects without any pay nothing.
///
/// ```
/// use objc_core::prelude::*;
///
/// static NICKNAME: AssociatedKey<String> = AssociatedKey::new();
///
/// let object = Id::new(Object::new());
/// object.set_associated(&NICKNAME, "Rex".into());
/// assert_eq!(object.associated(&NICKNAME).as_deref(), Some("Rex"));
/// object.remove_associated(&NICKNAME);
/// assert_eq!(object.associated(&NICKNAME), None);
/// ```
pub struct AssociatedKey<T>(AttachmentKey<Place<T>>);

impl<T> AssociatedKey<T> {
    /// A key that differs from every other.
    #[expect(clippy::new_without_default, reason = "a key is of use only in a static")]
    pub const fn new() -> Self {
        Self(AttachmentKey::new())
    }
}

impl<T> fmt::Debug for AssociatedKey<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AssociatedKey<{}>", type_name::<T>())
    }
}

/// One object's value for one key.
struct Place<T> {
    value: Ivar<Option<T>>,
    /// An `Option` cannot be read without a lock, but a copy of a number inside it can.
    copy: OnceLock<Box<Ivar<T>>>,
    /// Whether `copy` is the value. Written only under the lock of `value`.
    is_copied: Ivar<bool>,
}

impl<T: 'static> Place<T> {
    fn new() -> Self {
        Self { value: Ivar::new(None), copy: OnceLock::new(), is_copied: Ivar::new(false) }
    }

    #[inline]
    #[track_caller]
    fn get(&self) -> Option<T>
    where
        T: Clone,
    {
        if !Ivar::<T>::is_lock_free() {
            return self.value.get();
        }
        if self.is_copied.get() {
            return self.copy.get().map(|copy| copy.get());
        }
        self.value.with(|value| {
            let value = value.as_ref()?;
            self.copy.get_or_init(|| Box::new(value.clone().into())).set(value.clone());
            self.is_copied.set(true);
            Some(value.clone())
        })
    }

    #[track_caller]
    fn update<R>(&self, change: impl FnOnce(&mut Option<T>) -> R) -> R {
        self.value.update(|value| {
            self.is_copied.set(false);
            change(value)
        })
    }
}

trait AnyKey: Sync {
    fn remove(&'static self, object: &Object) -> Box<dyn Any>;
}

impl<T: Send + Sync + 'static> AnyKey for AssociatedKey<T> {
    fn remove(&'static self, object: &Object) -> Box<dyn Any> {
        Box::new(object.remove_associated(self))
    }
}

impl Object {
    /// A clone of the value associated with this object under `key`.
    #[doc(alias = "objc_getAssociatedObject")]
    #[inline]
    #[track_caller]
    pub fn associated<T: Clone + Send + Sync>(&self, key: &'static AssociatedKey<T>) -> Option<T> {
        self.attachment(&key.0)?.get()
    }

    /// Lends the value under `key` to `read`, as [`Ivar::with`] does.
    #[inline]
    #[track_caller]
    pub fn with_associated<T: Send + Sync, R>(
        &self,
        key: &'static AssociatedKey<T>,
        read: impl FnOnce(Option<&T>) -> R,
    ) -> R {
        match self.attachment(&key.0) {
            Some(place) => place.value.with(|value| read(value.as_ref())),
            None => read(None),
        }
    }

    /// Associates `value` with this object. An old value is dropped afterwards, with no lock held.
    ///
    /// # Panics
    /// If this is a value that is not inside an [`Id`](crate::Id).
    #[doc(alias = "objc_setAssociatedObject")]
    #[track_caller]
    pub fn set_associated<T: Send + Sync>(&self, key: &'static AssociatedKey<T>, value: T) {
        self.update_associated(key, |place| place.replace(value));
    }

    /// Removes the value associated under `key`, and returns it.
    #[track_caller]
    pub fn remove_associated<T: Send + Sync>(&self, key: &'static AssociatedKey<T>) -> Option<T> {
        self.attachment(&key.0)?.update(Option::take)
    }

    /// Removes every associated value, and only then drops them.
    #[doc(alias = "objc_removeAssociatedObjects")]
    pub fn remove_all_associated(&self) {
        let keys = self.attachment(&USED).map(Ivar::get).unwrap_or_default();
        drop(keys.into_iter().map(|key| key.remove(self)).collect::<Vec<_>>());
    }

    /// Lets `change` change the value under `key` in place, as [`Ivar::update`] does.
    ///
    /// # Panics
    /// If this is a value that is not inside an [`Id`](crate::Id).
    #[track_caller]
    pub fn update_associated<T: Send + Sync, R>(
        &self,
        key: &'static AssociatedKey<T>,
        change: impl FnOnce(&mut Option<T>) -> R,
    ) -> R {
        if self.attachment(&key.0).is_none() {
            self.attach(&USED, Ivar::default).update(|used| used.push(key));
        }
        self.attach(&key.0, Place::new).update(change)
    }
}
