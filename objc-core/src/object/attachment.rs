//! State that hangs off an object without being one of its fields.
//!
//! Invariant: a value is filed under the address of an `AttachmentKey` of its own type. Keys are
//! `'static` and not empty, so no two share an address.
#![allow(unsafe_code)]

use std::any::type_name;
use std::marker::PhantomData;
use std::sync::atomic::AtomicU8;
use std::{fmt, ptr};

use super::header::{self, Object};
use super::side;

pub(crate) struct Attachment {
    key: usize,
    value: Box<dyn Send + Sync>,
}

/// Names one [attachment](Object::attachment) of type `T`. Declare it as a `static`.
pub struct AttachmentKey<T> {
    /// Gives each key an address of its own, and keeps a `const` key from compiling.
    _identity: AtomicU8,
    value: PhantomData<fn(T) -> T>,
}

impl<T> AttachmentKey<T> {
    /// A key that differs from every other.
    #[expect(clippy::new_without_default, reason = "a key is of use only in a static")]
    pub const fn new() -> Self {
        Self { _identity: AtomicU8::new(0), value: PhantomData }
    }

    #[inline]
    fn address(&'static self) -> usize {
        ptr::from_ref(self).addr()
    }
}

impl<T> fmt::Debug for AttachmentKey<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AttachmentKey<{}>", type_name::<T>())
    }
}

impl Object {
    /// The value attached to this object under `key`. Takes no lock.
    #[inline]
    pub fn attachment<T: Send + Sync>(&self, key: &'static AttachmentKey<T>) -> Option<&T> {
        let found = side::attachments(self)?.iter().find(|found| found.key == key.address())?;
        // SAFETY: the module's invariant.
        Some(unsafe { &*ptr::from_ref(&*found.value).cast() })
    }

    /// The value attached under `key`, after attaching the result of `create` if there is none.
    ///
    /// An attachment is like a field that was added later: it stays until the object's fields have
    /// been dropped, and changes only through interior mutability. Objects without any pay nothing.
    /// If two threads race to attach, both may run `create`, and one value is dropped.
    ///
    /// ```
    /// use objc_core::prelude::*;
    /// use objc_core::AttachmentKey;
    ///
    /// static VISITS: AttachmentKey<Ivar<u32>> = AttachmentKey::new();
    ///
    /// let object = Id::new(Object::new());
    /// object.attach(&VISITS, Ivar::default).update(|visits| *visits += 1);
    /// assert_eq!(object.attachment(&VISITS).map(Ivar::get), Some(1));
    /// ```
    ///
    /// # Panics
    /// If the value is not inside an [`Id`](crate::Id).
    #[inline]
    #[track_caller]
    pub fn attach<T: Send + Sync>(
        &self,
        key: &'static AttachmentKey<T>,
        create: impl FnOnce() -> T,
    ) -> &T {
        if let Some(value) = self.attachment(key) {
            return value;
        }
        self.push_attachment(key.address(), Box::new(create()));
        self.attachment(key).expect("it was just attached")
    }

    #[track_caller]
    fn push_attachment(&self, key: usize, value: Box<dyn Send + Sync>) {
        side::create(self);
        let Some(attachments) = side::attachments(self) else { header::detached() };
        attachments.find_or_push(|found| found.key == key, Attachment { key, value });
    }
}
