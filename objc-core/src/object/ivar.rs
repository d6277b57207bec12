//! [`Ivar`]: a field that changes through `&self`.
//!
//! 1. A value is reached only under its [`CheckedLock`]: a `&T` by readers, a `&mut T` by the writer.
//! 2. A *primitive* (an integer of up to 64 bits, a float, a `bool` or a `char`) is the exception:
//!    every access to it is atomic, and it is lent as a copy. Only `update` takes its lock. During
//!    another thread's `update`, a `get` counts as coming before it and a `set` as coming after. So
//!    they make no call that returns, and a method that uses them stays small enough to inline.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::cell::UnsafeCell;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};
use std::{fmt, mem, panic};

use crate::sync::checked_lock::{CheckedLock, LockError, ReadGuard};

/// A mutable field of a class.
///
/// Methods take `&self`, because any message may lead back to the object that sent it. An `Ivar`
/// lends its value mutably only to a closure, so no such borrow stays open by accident.
///
/// Any number of threads can read at once, and reads nest in any order, so code that only reads
/// never panics. A change waits for the reads under way, and threads that wait take turns. Where
/// waiting would never end, the call panics at the caller's location instead.
///
/// An integer of up to 64 bits, a float, a `bool` or a `char` is read and set with no lock, on every
/// target. Its readers get a copy, so they do not hold up a change.
///
/// ```
/// use objc_core::Ivar;
///
/// let tricks = Ivar::new(vec!["sit"]);
/// tricks.update(|tricks| tricks.push("beg"));
/// assert_eq!(tricks.with(|tricks| tricks.len()), 2);
/// assert_eq!(tricks.take(), ["sit", "beg"]);
/// ```
#[repr(C)]
pub struct Ivar<T> {
    /// Aligned to eight bytes, and so aligns a primitive for atomic access.
    lock: CheckedLock,
    value: UnsafeCell<T>,
}

// SAFETY: threads share a `&T` under the read lock, which `T: Sync` allows, and one at a time gets a
// `&mut T` under the write lock, which `T: Send` allows. A primitive is only accessed atomically.
unsafe impl<T: Send + Sync> Sync for Ivar<T> {}

/// As with a `Mutex` that ignores poison: after a panic in `update`, the value is as it was left.
impl<T> panic::RefUnwindSafe for Ivar<T> {}

/// Whether every byte of a `T` is always initialised, and an atomic of its size fits in its place.
#[inline(always)]
fn is_primitive<T: 'static>() -> bool {
    macro_rules! is_one_of {
        ($($ty:ty),*) => { $(TypeId::of::<T>() == TypeId::of::<$ty>())||* };
    }
    (const { !mem::needs_drop::<T>() && size_of::<T>() <= size_of::<u64>() })
        && is_one_of!(i64, f64, u32, bool, usize, i32, u64, f32, u8, i8, u16, i16, isize, char)
}

/// Evaluates `$body` with `$cell` bound to the value, seen as the atomic of its size.
macro_rules! atomically {
    ($ivar:ident, $cell:ident => $body:expr) => {
        match size_of::<T>() {
            1 => atomically!($ivar, $cell: AtomicU8 => $body),
            2 => atomically!($ivar, $cell: AtomicU16 => $body),
            4 => atomically!($ivar, $cell: AtomicU32 => $body),
            _ => atomically!($ivar, $cell: AtomicU64 => $body),
        }
    };
    ($ivar:ident, $cell:ident: $atomic:ty => $body:expr) => {{
        let $cell = <$atomic>::from_ptr($ivar.value.get().cast());
        $body
    }};
}

impl<T> Ivar<T> {
    /// An ivar that holds `value`.
    #[inline]
    pub const fn new(value: T) -> Self {
        Self { lock: CheckedLock::new(), value: UnsafeCell::new(value) }
    }

    /// The value, for code that has the ivar to itself, such as [`Drop::drop`].
    #[inline]
    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }

    /// Unwraps the value.
    pub fn into_inner(self) -> T {
        self.value.into_inner()
    }
}

impl<T: 'static> Ivar<T> {
    /// Whether [`get`](Self::get) and [`set`](Self::set) take no lock for this type.
    #[inline(always)]
    pub fn is_lock_free() -> bool {
        is_primitive::<T>()
    }

    /// A clone of the value.
    ///
    /// # Panics
    /// Inside [`update`](Self::update) of the same ivar.
    #[inline]
    #[track_caller]
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        self.with(T::clone)
    }

    /// Stores `value`, and drops the old one after the lock is released.
    ///
    /// # Panics
    /// Inside [`update`](Self::update) of the same ivar, or while this thread reads it through
    /// [`with`](Self::with) or [`read`](Self::read), unless [that takes no lock](Self::is_lock_free).
    #[inline]
    #[track_caller]
    pub fn set(&self, value: T) {
        if !is_primitive::<T>() {
            self.replace(value);
        } else if self.lock.is_written_here() {
            refused(LockError::AlreadyWriting)
        } else {
            // SAFETY: a primitive is only accessed atomically, and the lock before it aligns it.
            unsafe { atomically!(self, cell => cell.store(mem::transmute_copy(&value), Release)) }
        }
    }

    /// Stores `value` and returns the old one.
    ///
    /// # Panics
    /// As [`set`](Self::set) does.
    #[inline]
    #[track_caller]
    pub fn replace(&self, value: T) -> T {
        self.update(|slot| mem::replace(slot, value))
    }

    /// Returns the value and leaves the default.
    ///
    /// # Panics
    /// As [`set`](Self::set) does.
    #[track_caller]
    pub fn take(&self) -> T
    where
        T: Default,
    {
        self.replace(T::default())
    }

    /// Lends the value to `read`, which may read this ivar again.
    ///
    /// # Panics
    /// Inside [`update`](Self::update) of the same ivar.
    #[inline]
    #[track_caller]
    pub fn with<R>(&self, read: impl FnOnce(&T) -> R) -> R {
        read(&self.read())
    }

    /// Lends the value until the guard is dropped. Changes on other threads wait for that.
    ///
    /// ```
    /// use objc_core::Ivar;
    ///
    /// fn lengths(words: &Ivar<Vec<String>>) -> impl Iterator<Item = usize> {
    ///     let words = words.read();
    ///     (0..words.len()).map(move |index| words[index].len())
    /// }
    ///
    /// let tricks = Ivar::new(vec!["sit".to_owned(), "fetch".to_owned()]);
    /// assert_eq!(lengths(&tricks).sum::<usize>(), 8);
    /// ```
    ///
    /// # Panics
    /// Inside [`update`](Self::update) of the same ivar.
    #[inline(always)]
    #[track_caller]
    pub fn read(&self) -> IvarGuard<'_, T> {
        match self.try_read() {
            Ok(guard) => guard,
            Err(error) => refused(error),
        }
    }

    #[inline(always)]
    fn try_read(&self) -> Result<IvarGuard<'_, T>, LockError> {
        if !is_primitive::<T>() {
            let _guard = self.lock.read()?;
            let value = NonNull::from_ref(&self.value).cast();
            return Ok(IvarGuard(Lent::Locked { value, _guard }));
        }
        if self.lock.is_written_here() {
            return Err(LockError::AlreadyWriting);
        }
        // SAFETY: `T` is a primitive, so it fits at the start of the copy and is aligned there.
        unsafe {
            let mut copy = 0_u64;
            (&raw mut copy).cast::<T>().write(self.load());
            Ok(IvarGuard(Lent::Copied(copy)))
        }
    }

    /// Lets `change` change the value in place, as one step for other threads.
    ///
    /// # Panics
    /// As [`set`](Self::set) does. `change` must not touch this ivar, so send no messages from it.
    #[inline]
    #[track_caller]
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let _guard = match self.lock.write() {
            Ok(guard) => guard,
            Err(error) => refused(error),
        };
        if !is_primitive::<T>() {
            // SAFETY: this thread holds the write lock, so nothing else refers to the value.
            return change(unsafe { &mut *self.value.get() });
        }
        // SAFETY: `T` is a primitive.
        let old = unsafe { self.load() };
        // SAFETY: a primitive may be copied.
        let new = unsafe { mem::transmute_copy(&old) };
        change(&mut WriteBack { ivar: self, old, new }.new)
    }

    /// # Safety
    /// `T` is a primitive.
    #[inline(always)]
    unsafe fn load(&self) -> T {
        // SAFETY: a primitive is only accessed atomically, and the lock before it aligns it.
        unsafe { atomically!(self, cell => mem::transmute_copy(&cell.load(Acquire))) }
    }
}

/// A borrow of the value of an [`Ivar`], from [`Ivar::read`]. It stays on its thread.
#[must_use = "the borrow ends when the guard is dropped"]
#[clippy::has_significant_drop]
pub struct IvarGuard<'a, T>(Lent<'a, T>);

enum Lent<'a, T> {
    /// Not a reference, which would have to stay valid until the end of a call that drops the guard.
    Locked { value: NonNull<T>, _guard: ReadGuard<'a> },
    /// Starts with the bytes of a primitive.
    Copied(u64),
}

impl<T> Deref for IvarGuard<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        match &self.0 {
            // SAFETY: the read lock borrows the ivar and keeps writers out.
            Lent::Locked { value, .. } => unsafe { value.as_ref() },
            // SAFETY: `try_read` wrote a `T` here.
            Lent::Copied(copy) => unsafe { NonNull::from_ref(copy).cast().as_ref() },
        }
    }
}

impl<T: fmt::Debug> fmt::Debug for IvarGuard<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

impl<T: fmt::Display> fmt::Display for IvarGuard<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

/// The copy of a primitive that `update` lends out. It is stored when dropped, even by a panic.
struct WriteBack<'a, T> {
    ivar: &'a Ivar<T>,
    old: T,
    new: T,
}

impl<T> Drop for WriteBack<'_, T> {
    #[inline]
    fn drop(&mut self) {
        let ivar = self.ivar;
        // SAFETY: `T` is a primitive. If the exchange fails, a `set` came after this update (rule 2).
        unsafe {
            atomically!(ivar, cell => {
                let (old, new) = (mem::transmute_copy(&self.old), mem::transmute_copy(&self.new));
                cell.compare_exchange(old, new, AcqRel, Acquire).is_ok()
            })
        };
    }
}

#[cold]
#[track_caller]
fn refused(error: LockError) -> ! {
    let advice = match error {
        LockError::AlreadyWriting => {
            "this `Ivar` was used inside its own `update`; use the closure's argument, or finish \
             the update before sending messages"
        }
        LockError::AlreadyReading => {
            "this `Ivar` was changed inside its own `with`, or while this thread has a guard from \
             `read`; drop the guard first, or work on a copy from `get`"
        }
        LockError::Deadlock => {
            "waiting for this `Ivar` would deadlock, because its holder waits for this thread; \
             work on a copy from `get` instead of nesting `with`, `read` or `update`"
        }
    };
    panic!("{advice}")
}

impl<T: Default> Default for Ivar<T> {
    #[inline]
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> From<T> for Ivar<T> {
    #[inline]
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl From<&str> for Ivar<String> {
    fn from(text: &str) -> Self {
        Self::new(text.to_owned())
    }
}

impl<T: Clone + 'static> Clone for Ivar<T> {
    #[track_caller]
    fn clone(&self) -> Self {
        Self::new(self.get())
    }
}

impl<T: fmt::Debug + 'static> fmt::Debug for Ivar<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.try_read() {
            Ok(value) => value.fmt(f),
            Err(_) => f.write_str("<locked>"),
        }
    }
}
