//! [`Ivar`]: a field that changes through `&self`.
//!
//! 1. A value is reached only under the [`CheckedLock`]. A writer marks the claim, and no other access
//!    gets past a marked one, so a `&mut T` is never aliased. Readers nest on one thread.
//! 2. A primitive is the exception: every access to it is atomic, and closures get a copy. `get`
//!    and `set` never wait for the claim: during another thread's `update`, a `get` counts as coming
//!    before it and a `set` as coming after. So they make no call that returns, and a method that
//!    uses them stays small enough to inline.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};
use std::{fmt, mem, panic};

use crate::sync::checked_lock::{CheckedLock, Held, Refusal};

/// Why a primitive's claim is this thread's: nothing but `update` takes it.
const INSIDE_UPDATE: Refusal = Refusal::Reentered { marked: true };

/// A mutable field of a class.
///
/// Methods take `&self`, because any message may lead back to the object that sent it. An `Ivar`
/// lends its value only to a closure, so no borrow stays open by accident.
///
/// Reading and setting an integer, a float, a `bool` or a `char` takes no lock. Other values have a
/// lock of their own, held by one thread at a time. Where a lock would hang, the call panics at the
/// caller's location instead.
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
    claim: CheckedLock,
    value: UnsafeCell<T>,
}

// SAFETY: one thread at a time reaches the value (rule 1), or it is a primitive (rule 2).
unsafe impl<T: Send> Sync for Ivar<T> {}

/// As with a `Mutex` that ignores poison: after a panic in `update`, the value is as it was left.
impl<T> panic::RefUnwindSafe for Ivar<T> {}

/// Whether every byte of a `T` is always initialised, and an atomic of its size fits in its place.
#[inline(always)]
fn is_primitive<T: 'static>() -> bool {
    macro_rules! is_one_of {
        ($($ty:ty),*) => { $(TypeId::of::<T>() == TypeId::of::<$ty>())||* };
    }
    (const { !mem::needs_drop::<T>() && size_of::<T>() <= size_of::<usize>() })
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
        Self { claim: CheckedLock::new(), value: UnsafeCell::new(value) }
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

    /// Takes the claim for reading; `None` if this thread already reads.
    #[inline]
    fn lock_shared(&self) -> Result<Option<Held<'_>>, Refusal> {
        match self.claim.lock(false) {
            Err(Refusal::Reentered { marked: false }) => Ok(None),
            outcome => outcome.map(Some),
        }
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
    /// Inside [`update`](Self::update) of the same ivar, or inside [`with`](Self::with) unless the
    /// value is a primitive.
    #[inline]
    #[track_caller]
    pub fn set(&self, value: T) {
        if !is_primitive::<T>() {
            self.replace(value);
        } else if self.claim.is_mine() {
            refused(INSIDE_UPDATE)
        } else {
            // SAFETY: rule 2; the claim before it aligns the value to a word.
            unsafe { atomically!(self, cell => cell.store(mem::transmute_copy(&value), Release)) }
        }
    }

    /// Stores `value` and returns the old one.
    ///
    /// # Panics
    /// As [`set`](Self::set) does.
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
        match self.try_with(read) {
            Ok(result) => result,
            Err(refusal) => refused(refusal),
        }
    }

    #[inline(always)]
    fn try_with<R>(&self, read: impl FnOnce(&T) -> R) -> Result<R, Refusal> {
        if is_primitive::<T>() {
            if self.claim.is_mine() {
                return Err(INSIDE_UPDATE);
            }
            // SAFETY: `T` is a primitive.
            return Ok(read(&unsafe { self.load() }));
        }
        let _held = self.lock_shared()?;
        // SAFETY: rule 1.
        Ok(read(unsafe { &*self.value.get() }))
    }

    /// Lets `change` change the value in place, as one step for other threads.
    ///
    /// # Panics
    /// As [`set`](Self::set) does. `change` must not touch this ivar, so send no messages from it.
    #[inline]
    #[track_caller]
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let _held = match self.claim.lock(true) {
            Ok(held) => held,
            Err(refusal) => refused(refusal),
        };
        if !is_primitive::<T>() {
            // SAFETY: rule 1.
            return change(unsafe { &mut *self.value.get() });
        }
        // SAFETY: `T` is a primitive, so it may be copied.
        let (old, new) = unsafe {
            let old = self.load();
            (mem::transmute_copy(&old), old)
        };
        change(&mut WriteBack { ivar: self, old, new }.new)
    }

    /// # Safety
    /// `T` is a primitive.
    #[inline(always)]
    unsafe fn load(&self) -> T {
        // SAFETY: rule 2; the claim before it aligns the value to a word.
        unsafe { atomically!(self, cell => mem::transmute_copy(&cell.load(Acquire))) }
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
fn refused(refusal: Refusal) -> ! {
    let advice = match refusal {
        Refusal::Reentered { marked: true } => {
            "this `Ivar` was used inside its own `update`; use the closure's argument, or finish \
             the update before sending messages"
        }
        Refusal::Reentered { marked: false } => {
            "this `Ivar` was changed inside its own `with`; work on a copy from `get` instead"
        }
        Refusal::Deadlock => {
            "waiting for this `Ivar` would deadlock, because its holder waits for this thread; \
             work on a copy from `get` instead of nesting `with` or `update`"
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
        self.try_with(|value| value.fmt(f)).unwrap_or_else(|_| f.write_str("<locked>"))
    }
}
