//! Associated values: state that a category, or anyone, keeps on an object or a class.

use std::any::{Any, type_name};
use std::fmt;
use std::sync::Once;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use parking_lot::Mutex;

use crate::{AttachmentKey, Ivar, Object};

/// The keys that any object has had a value for, so that no object needs a list of its own.
static USED: Mutex<Vec<&'static dyn AnyKey>> = Mutex::new(Vec::new());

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
pub struct AssociatedKey<T> {
    place: AttachmentKey<Place<T>>,
    /// Adds the key to [`USED`].
    first_use: Once,
}

impl<T> AssociatedKey<T> {
    /// A key that differs from every other.
    #[expect(clippy::new_without_default, reason = "a key is of use only in a static")]
    pub const fn new() -> Self {
        Self { place: AttachmentKey::new(), first_use: Once::new() }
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

trait AnyKey: Sync {
    fn remove(&'static self, object: &Object) -> Option<Box<dyn Any>>;
}

impl<T: Send + Sync + 'static> AnyKey for AssociatedKey<T> {
    fn remove(&'static self, object: &Object) -> Option<Box<dyn Any>> {
        Some(Box::new(object.remove_associated(self)?))
    }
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
        match self.attachment(&key.place) {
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
        self.attachment(&key.place)?.update(Option::take)
    }

    /// Removes every associated value, and only then drops them.
    #[doc(alias = "objc_removeAssociatedObjects")]
    pub fn remove_all_associated(&self) {
        // The list only grows, and is not locked while a value is waited for.
        let keys = (0..).map_while(|index| USED.lock().get(index).copied());
        let removed: Vec<_> = keys.filter_map(|key| key.remove(self)).collect();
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
