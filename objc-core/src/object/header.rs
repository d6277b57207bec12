//! [`Object`]: the word at the start of every object.

use std::ops::Deref;
use std::{fmt, ptr};

use super::heap::Blueprint;
use super::traits::ObjectType;
use crate::class::Class;
use crate::class::dispatch_table::{DETACHED, DispatchTable};
use crate::sync::mailbox::ThreadToken;
use crate::sync::static_ref::AtomicRef;

/// The root class, and the `base` field of the classes that extend it directly.
///
/// Every class dereferences to its superclass and so, in the end, to `Object`. An `&Object` or an
/// [`Id<Object>`](crate::Id) can refer to anything, a [`Proxy`](crate::Proxy) or a [`Class`] too.
///
/// A value becomes an object when [`Id::new`](crate::Id::new) takes it. Until then it has no class,
/// and messages to it fail. The same goes for a clone, and for a value inside [`Drop::drop`].
#[doc(alias("NSObject", "id"))]
#[repr(C)]
pub struct Object {
    table: AtomicRef<DispatchTable>,
}

impl Object {
    /// The `base` of a value that is not an object yet.
    #[inline]
    pub const fn new() -> Self {
        Self { table: AtomicRef::new(DETACHED) }
    }

    #[inline(always)]
    pub(crate) fn table(&self) -> &'static DispatchTable {
        self.table.get()
    }

    /// The field that only [`heap`](super::heap) may write, as its rules say.
    #[inline(always)]
    pub(super) fn table_field(&self) -> &AtomicRef<DispatchTable> {
        &self.table
    }

    #[inline(always)]
    pub(crate) fn is_allocated(&self) -> bool {
        !ptr::eq(self.table(), DETACHED)
    }

    /// Whether this is an instance of [`LocalObject`](crate::LocalObject) or of a class below it.
    #[inline(always)]
    pub(crate) fn is_local(&self) -> bool {
        self.table().blueprint.is_some_and(Blueprint::is_local)
    }

    /// Whether this thread may send messages to the object and downcast it: always, unless it is a
    /// [local object](crate::LocalObject) that another thread made.
    #[inline(always)]
    pub fn is_on_this_thread(&self) -> bool {
        super::heap::owner_of(self).is_none_or(ThreadToken::is_current)
    }

    /// The object's class. No override, interception or observer changes the answer.
    ///
    /// # Panics
    /// If the value is not inside an [`Id`](crate::Id).
    #[doc(alias = "object_getClass")]
    #[inline]
    #[track_caller]
    pub fn class(&self) -> Class {
        match self.table().class() {
            Some(class) => class,
            None => detached(),
        }
    }

    /// This object as a `T`, if its class is `T` or a subclass of it. A local object is one only
    /// on its own thread.
    ///
    /// Unlike [`is_kind_of`](Self::is_kind_of), this is no message: a proxy is not its target.
    #[inline]
    pub fn downcast_ref<T: ObjectType + ?Sized>(&self) -> Option<&T> {
        super::heap::downcast(self)
    }

    /// Whether this and `other` are the same object. It is no message.
    #[doc(alias = "isEqual")]
    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }

    /// This object as a class, if it is one.
    #[doc(alias = "object_isClass")]
    pub fn as_class(&self) -> Option<Class> {
        super::heap::as_class(self)
    }
}

pub(crate) const DETACHED_ADVICE: &str = "the value is not inside an `Id`, so it has no class; \
    wrap it with `Id::new`, and move set-up that needs the object to an `#[init]` method, or \
    clean-up to a `#[dealloc]` method";

/// What follows the words that name the object.
pub(crate) const WRONG_THREAD_ADVICE: &str = "is a local object of another thread; pass the work \
    to the thread that made it, for example through a channel, or give its class the root `Object`";

#[cold]
#[track_caller]
pub(crate) fn detached() -> ! {
    panic!("{DETACHED_ADVICE}")
}

impl Default for Object {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

/// A clone is a plain value again, with no class and no identity.
impl Clone for Object {
    fn clone(&self) -> Self {
        Self::new()
    }
}

/// Sends nothing, so that a `description` may use a derived `Debug`.
impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Object")
    }
}

/// Where the search for a typed message ends, and `msg_send!` falls back to an untyped send.
pub struct End;

#[doc(hidden)]
impl Deref for Object {
    type Target = End;

    #[inline(always)]
    fn deref(&self) -> &End {
        &End
    }
}
