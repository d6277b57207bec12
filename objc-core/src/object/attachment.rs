//! State that hangs off an object without being one of its fields.
//!
//! An object's header points to a list of attachments, oldest first. Each is one allocation: two
//! words, then the value.
//!
//! 1. A node is filed under an `AttachmentKey` of its value's type. Keys are `'static` and not
//!    empty, so no two share an address.
//! 2. A link is written once, from null, and nodes are freed only when no reference to the object
//!    is left. So reading takes no lock.
//! 3. A value that is not `Send + Sync` is attached and reached only through a `&LocalObject`, so on
//!    that object's thread, which is also the one that deallocates it.
#![allow(unsafe_code)]

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicPtr, AtomicU8};

use super::header::{self, Object};
use super::heap;
use crate::class::roots::LocalObject;
use crate::unwind::Unwinding;

/// A list of attachments: a link to its first node, or null.
pub(super) struct Attachments(AtomicPtr<Node>);

/// The start of an [`Attachment`], whatever its type.
struct Node {
    key: &'static ErasedKey,
    rest: Attachments,
}

#[repr(C)]
struct Attachment<T> {
    node: Node,
    value: T,
}

struct ErasedKey {
    /// Drops and frees an attachment with this key.
    free: unsafe fn(NonNull<Node>),
    /// Gives each key an address of its own, and keeps a `const` key from compiling.
    _identity: AtomicU8,
}

impl<T> Attachment<T> {
    /// # Safety
    /// `node` is a boxed `Attachment<T>` that nothing uses any more.
    unsafe fn free(node: NonNull<Node>) {
        // SAFETY: the box is of this type, and is ours.
        drop(unsafe { Box::from_raw(node.cast::<Self>().as_ptr()) });
    }
}

impl Attachments {
    #[inline(always)]
    pub(super) const fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.0.load(Acquire).is_null()
    }

    /// The value under `key`, or else the empty list at the end of this one.
    #[inline]
    fn find<T>(&self, key: &'static AttachmentKey<T>) -> Result<&T, &Self> {
        let mut list = self;
        while let Some(pointer) = NonNull::new(list.0.load(Acquire)) {
            // SAFETY: a node lives as long as the list that it is in.
            let node = unsafe { pointer.as_ref() };
            if ptr::eq(node.key, &key.erased) {
                // SAFETY: only `insert` makes nodes, each as an attachment of its key's type.
                return Ok(unsafe { &pointer.cast::<Attachment<T>>().as_ref().value });
            }
            list = &node.rest;
        }
        Err(list)
    }

    /// The value under `key`, which is `value` unless there is one already.
    fn insert<T>(&self, key: &'static AttachmentKey<T>, value: T) -> &T {
        let node = Node { key: &key.erased, rest: Self::new() };
        let new = Box::into_non_null(Box::new(Attachment { node, value }));
        let mut list = self;
        loop {
            list = match list.find(key) {
                Err(end) => end,
                Ok(existing) => {
                    // SAFETY: the box was made above, and no list has taken it.
                    unsafe { Attachment::<T>::free(new.cast()) };
                    return existing;
                }
            };
            let null = ptr::null_mut();
            if list.0.compare_exchange(null, new.cast().as_ptr(), Release, Acquire).is_ok() {
                // SAFETY: the attachment now lives as long as the list.
                return unsafe { &new.as_ref().value };
            }
        }
    }

    /// Drops every attachment, oldest first.
    ///
    /// # Safety
    /// No reference to an attachment is left, and the list is not used again.
    #[cold]
    pub(super) unsafe fn drop_all(&self, unwinding: &mut Unwinding) {
        let mut next = self.0.load(Acquire);
        while let Some(pointer) = NonNull::new(next) {
            // SAFETY: this node has not been freed yet.
            let node = unsafe { pointer.as_ref() };
            let free = node.key.free;
            next = node.rest.0.load(Acquire);
            // SAFETY: the key's function is for the node's type, and nothing refers to the node.
            unwinding.run(|| unsafe { free(pointer) });
        }
    }
}

/// Names one [attachment](Object::attachment) of type `T`. Declare it as a `static`.
pub struct AttachmentKey<T> {
    erased: ErasedKey,
    value: PhantomData<fn(T) -> T>,
}

impl<T> AttachmentKey<T> {
    /// A key that differs from every other.
    #[expect(clippy::new_without_default, reason = "a key is of use only in a static")]
    pub const fn new() -> Self {
        let erased = ErasedKey { free: Attachment::<T>::free, _identity: AtomicU8::new(0) };
        Self { erased, value: PhantomData }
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
        find(self, key)
    }

    /// The value attached under `key`, after attaching the result of `create` if there is none.
    ///
    /// An attachment is like a field that was added later: it stays until the object's fields have
    /// been dropped, and changes only through interior mutability. It takes one allocation.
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
        find_or_insert(self, key, create)
    }
}

impl LocalObject {
    /// As [`Object::attachment`], for a value that need not be `Send` or `Sync`.
    #[inline]
    pub fn attachment<T>(&self, key: &'static AttachmentKey<T>) -> Option<&T> {
        find(self, key)
    }

    /// As [`Object::attach`], for a value that need not be `Send` or `Sync`.
    ///
    /// # Panics
    /// If the value is not inside an [`Id`](crate::Id).
    #[inline]
    #[track_caller]
    pub fn attach<T>(&self, key: &'static AttachmentKey<T>, create: impl FnOnce() -> T) -> &T {
        find_or_insert(self, key, create)
    }
}

/// The caller keeps to point 3 above.
#[inline]
fn find<'a, T>(object: &'a Object, key: &'static AttachmentKey<T>) -> Option<&'a T> {
    heap::header_of(object)?.attachments.find(key).ok()
}

/// The caller keeps to point 3 above.
#[inline]
#[track_caller]
fn find_or_insert<'a, T>(
    object: &'a Object,
    key: &'static AttachmentKey<T>,
    create: impl FnOnce() -> T,
) -> &'a T {
    let Some(header) = heap::header_of(object) else { header::detached() };
    header.attachments.find(key).unwrap_or_else(|end| end.insert(key, create()))
}
