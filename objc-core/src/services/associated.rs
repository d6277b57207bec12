//! Associated values: state that a category, or anyone, keeps on an object or a class.

use std::any::{Any, type_name};
use std::fmt;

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
pub struct AssociatedKey<T>(AttachmentKey<Ivar<Option<T>>>);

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

trait AnyKey: Sync {
    fn remove(&'static self, object: &Object) -> Box<dyn Any>;
}

impl<T: Send + 'static> AnyKey for AssociatedKey<T> {
    fn remove(&'static self, object: &Object) -> Box<dyn Any> {
        Box::new(object.remove_associated(self))
    }
}

impl Object {
    /// A clone of the value associated with this object under `key`.
    #[doc(alias = "objc_getAssociatedObject")]
    #[inline]
    #[track_caller]
    pub fn associated<T: Clone + Send>(&self, key: &'static AssociatedKey<T>) -> Option<T> {
        self.attachment(&key.0)?.get()
    }

    /// Associates `value` with this object. An old value is dropped afterwards, with no lock held.
    ///
    /// # Panics
    /// If this is a value that is not inside an [`Id`](crate::Id).
    #[doc(alias = "objc_setAssociatedObject")]
    #[track_caller]
    pub fn set_associated<T: Send>(&self, key: &'static AssociatedKey<T>, value: T) {
        self.association(key).set(Some(value));
    }

    /// Removes the value associated under `key`, and returns it.
    #[track_caller]
    pub fn remove_associated<T: Send>(&self, key: &'static AssociatedKey<T>) -> Option<T> {
        self.attachment(&key.0)?.take()
    }

    /// Removes every associated value, and only then drops them.
    #[doc(alias = "objc_removeAssociatedObjects")]
    pub fn remove_all_associated(&self) {
        let keys = self.attachment(&USED).map(Ivar::get).unwrap_or_default();
        drop(keys.into_iter().map(|key| key.remove(self)).collect::<Vec<_>>());
    }

    /// The place of the value under `key`, to read or change it without cloning.
    ///
    /// # Panics
    /// If this is a value that is not inside an [`Id`](crate::Id).
    #[track_caller]
    pub fn association<T: Send>(&self, key: &'static AssociatedKey<T>) -> &Ivar<Option<T>> {
        if let Some(place) = self.attachment(&key.0) {
            return place;
        }
        self.attach(&USED, Ivar::default).update(|used| used.push(key));
        self.attach(&key.0, Ivar::default)
    }
}
