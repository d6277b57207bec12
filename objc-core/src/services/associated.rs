//! Associated values: state that a category, or anyone, keeps on an object or a class.

use std::any::{Any, type_name};
use std::fmt;
use std::sync::Once;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use parking_lot::Mutex;

use crate::{AttachmentKey, Ivar, LocalObject, Object};

/// The keys that any object has had a value for, so that no object needs a list of its own.
static USED: UsedKeys<Object> = Mutex::new(Vec::new());

/// The same for the methods of [`LocalObject`], whose values need not be `Send + Sync`.
static USED_LOCALLY: UsedKeys<LocalObject> = Mutex::new(Vec::new());

type UsedKeys<O> = Mutex<Vec<&'static dyn AnyKey<O>>>;

/// Names one associated value of type `T`. Declare it as a `static`.
///
/// An object's associated values can be read during its `#[dealloc]` hooks, and are dropped after
/// its fields. Objects without any pay nothing. `T` must be `Send + Sync`, unless the object is a
/// [local one](LocalObject::associated).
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
pub struct AssociatedKey<T> {
    place: AttachmentKey<Place<T>>,
    /// Adds the key to [`USED`].
    first_use: Once,
    /// Adds the key to [`USED_LOCALLY`].
    first_local_use: Once,
}

impl<T> AssociatedKey<T> {
    /// A key that differs from every other.
    #[expect(clippy::new_without_default, reason = "a key is of use only in a static")]
    pub const fn new() -> Self {
        Self { place: AttachmentKey::new(), first_use: Once::new(), first_local_use: Once::new() }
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
    /// An `Option` cannot be read without a lock, but the bits of a primitive inside it can.
    copy: AtomicU64,
    /// Whether `copy` is the value. Written only under the lock of `value`.
    is_copied: AtomicBool,
}

impl<T: 'static> Place<T> {
    fn new() -> Self {
        Self { value: Ivar::new(None), copy: AtomicU64::new(0), is_copied: AtomicBool::new(false) }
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
        if self.is_copied.load(Acquire) {
            return from_bits(self.copy.load(Acquire));
        }
        self.value.with(|value| {
            if let Some(bits) = value.as_ref().and_then(to_bits) {
                self.copy.store(bits, Release);
                self.is_copied.store(true, Release);
            }
            value.clone()
        })
    }

    #[inline]
    #[track_caller]
    fn lend<R>(place: Option<&Self>, read: impl FnOnce(Option<&T>) -> R) -> R {
        match place {
            Some(place) => place.value.with(|value| read(value.as_ref())),
            None => read(None),
        }
    }

    #[track_caller]
    fn update<R>(&self, change: impl FnOnce(&mut Option<T>) -> R) -> R {
        self.value.update(|value| {
            self.is_copied.store(false, Release);
            change(value)
        })
    }
}

/// Defines `to_bits` and `from_bits`, which give `None` for any type that is not listed. The compiler
/// reduces each to the one conversion that applies.
macro_rules! bit_conversions {
    ($($($ty:ty),+: |$value:ident| $to:expr, |$bits:ident| $from:expr;)*) => {
        #[inline]
        #[allow(clippy::unnecessary_cast)]
        fn to_bits<T: 'static>(value: &T) -> Option<u64> {
            $($(if let Some(&$value) = <dyn Any>::downcast_ref::<$ty>(value) {
                return Some($to);
            })+)*
            None
        }

        #[inline]
        fn from_bits<T: 'static>(bits: u64) -> Option<T> {
            let mut value = None::<T>;
            $($(if let Some(place) = <dyn Any>::downcast_mut::<Option<$ty>>(&mut value) {
                let $bits = bits;
                *place = $from;
            })+)*
            value
        }
    };
}

bit_conversions! {
    i8, i16, i32, i64, isize, u8, u16, u32, u64, usize: |n| n as u64, |bits| Some(bits as _);
    f32: |n| n.to_bits().into(), |bits| Some(f32::from_bits(bits as u32));
    f64: |n| n.to_bits(), |bits| Some(f64::from_bits(bits));
    bool: |flag| flag.into(), |bits| Some(bits != 0);
    char: |letter| letter.into(), |bits| char::from_u32(bits as u32);
}

/// A key of any type, for objects that are seen as an `O`.
trait AnyKey<O>: Sync {
    fn remove(&'static self, object: &O) -> Option<Box<dyn Any>>;
}

impl<T: Send + Sync + 'static> AnyKey<Object> for AssociatedKey<T> {
    fn remove(&'static self, object: &Object) -> Option<Box<dyn Any>> {
        Some(Box::new(object.remove_associated(self)?))
    }
}

impl<T: 'static> AnyKey<LocalObject> for AssociatedKey<T> {
    fn remove(&'static self, object: &LocalObject) -> Option<Box<dyn Any>> {
        Some(Box::new(object.remove_associated(self)?))
    }
}

/// Takes from `object` its values for the `used` keys.
fn remove_all<O>(used: &UsedKeys<O>, object: &O) -> Vec<Box<dyn Any>> {
    // The list only grows, and is not locked while a value is waited for.
    let keys = (0..).map_while(|index| used.lock().get(index).copied());
    keys.filter_map(|key| key.remove(object)).collect()
}

impl Object {
    /// A clone of the value associated with this object under `key`.
    #[doc(alias = "objc_getAssociatedObject")]
    #[inline]
    #[track_caller]
    pub fn associated<T: Clone + Send + Sync>(&self, key: &'static AssociatedKey<T>) -> Option<T> {
        self.attachment(&key.place)?.get()
    }

    /// Lends the value under `key` to `read`, as [`Ivar::with`] does.
    #[inline]
    #[track_caller]
    pub fn with_associated<T: Send + Sync, R>(
        &self,
        key: &'static AssociatedKey<T>,
        read: impl FnOnce(Option<&T>) -> R,
    ) -> R {
        Place::lend(self.attachment(&key.place), read)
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
        self.attachment(&key.place)?.update(Option::take)
    }

    /// Removes every associated value, and only then drops them. On a local object of another
    /// thread, it removes none.
    #[doc(alias = "objc_removeAssociatedObjects")]
    pub fn remove_all_associated(&self) {
        if !self.is_on_this_thread() {
            return;
        }
        let mut removed = remove_all(&USED, self);
        if let Some(local) = self.downcast_ref() {
            removed.extend(remove_all(&USED_LOCALLY, local));
        }
        drop(removed);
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
        key.first_use.call_once(|| USED.lock().push(key));
        self.attach(&key.place, Place::new).update(change)
    }
}

impl LocalObject {
    /// As [`Object::associated`], for a value that need not be `Send` or `Sync`.
    #[inline]
    #[track_caller]
    pub fn associated<T: Clone>(&self, key: &'static AssociatedKey<T>) -> Option<T> {
        self.attachment(&key.place)?.get()
    }

    /// As [`Object::with_associated`], for a value that need not be `Send` or `Sync`.
    #[inline]
    #[track_caller]
    pub fn with_associated<T, R>(
        &self,
        key: &'static AssociatedKey<T>,
        read: impl FnOnce(Option<&T>) -> R,
    ) -> R {
        Place::lend(self.attachment(&key.place), read)
    }

    /// As [`Object::set_associated`], for a value that need not be `Send` or `Sync`.
    ///
    /// # Panics
    /// If this is a value that is not inside an [`Id`](crate::Id).
    #[track_caller]
    pub fn set_associated<T>(&self, key: &'static AssociatedKey<T>, value: T) {
        self.update_associated(key, |place| place.replace(value));
    }

    /// As [`Object::remove_associated`], for a value that need not be `Send` or `Sync`.
    #[track_caller]
    pub fn remove_associated<T>(&self, key: &'static AssociatedKey<T>) -> Option<T> {
        self.attachment(&key.place)?.update(Option::take)
    }

    /// As [`Object::update_associated`], for a value that need not be `Send` or `Sync`.
    ///
    /// # Panics
    /// If this is a value that is not inside an [`Id`](crate::Id).
    #[track_caller]
    pub fn update_associated<T, R>(
        &self,
        key: &'static AssociatedKey<T>,
        change: impl FnOnce(&mut Option<T>) -> R,
    ) -> R {
        key.first_local_use.call_once(|| USED_LOCALLY.lock().push(key));
        self.attach(&key.place, Place::new).update(change)
    }
}
