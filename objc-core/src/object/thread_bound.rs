//! [`ThreadBound`]: a value that may be held anywhere, but is used and dropped on one thread.
//!
//! Invariant: the value is reached, and dropped, only on the thread that `owner` names.
#![allow(unsafe_code)]

use std::any::type_name;
use std::fmt;
use std::mem::{self, ManuallyDrop};

use crate::sync::mailbox::{self, ThreadToken};
use crate::unwind::contain;

/// Makes any value `Send + Sync`, by giving access to it only on the thread that wrapped it.
///
/// If the wrapper is dropped on another thread, the value is handed over to its own, which drops it
/// [soon](drop_handed_over). It leaks only if that thread has ended.
///
/// ```
/// use std::rc::Rc;
/// use objc_core::ThreadBound;
///
/// let counted = Rc::new(7);
/// let bound = ThreadBound::new(Rc::clone(&counted));
/// assert_eq!(bound.get(), Some(&counted));
///
/// std::thread::spawn(move || assert!(bound.get().is_none())).join().unwrap();
/// objc_core::drop_handed_over();
/// assert_eq!(Rc::strong_count(&counted), 1);
/// ```
pub struct ThreadBound<T: 'static> {
    owner: ThreadToken,
    value: ManuallyDrop<T>,
}

// SAFETY: other threads only move the value's bytes, and never use or drop it.
unsafe impl<T> Send for ThreadBound<T> {}
// SAFETY: a reference to the wrapper leads to the value only on the owner's thread.
unsafe impl<T> Sync for ThreadBound<T> {}

impl<T> ThreadBound<T> {
    /// Binds `value` to this thread.
    #[inline]
    pub fn new(value: T) -> Self {
        Self { owner: ThreadToken::current(), value: ManuallyDrop::new(value) }
    }

    /// Whether this is the thread that wrapped the value.
    #[inline(always)]
    pub fn is_on_this_thread(&self) -> bool {
        self.owner.is_current()
    }

    /// The value, or `None` on another thread.
    #[inline(always)]
    pub fn get(&self) -> Option<&T> {
        self.is_on_this_thread().then_some(&self.value)
    }

    /// The value, or `None` on another thread.
    #[inline]
    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.is_on_this_thread().then_some(&mut self.value)
    }

    /// Unwraps the value.
    ///
    /// # Errors
    /// Gives the wrapper back on another thread.
    pub fn into_inner(self) -> Result<T, Self> {
        if !self.is_on_this_thread() {
            return Err(self);
        }
        // SAFETY: the wrapper is not dropped, so the value is taken once.
        Ok(unsafe { ManuallyDrop::take(&mut ManuallyDrop::new(self).value) })
    }
}

impl<T> Drop for ThreadBound<T> {
    fn drop(&mut self) {
        if !mem::needs_drop::<T>() {
            return;
        }
        // SAFETY: the wrapper is being dropped, so the value is taken once.
        let value = unsafe { ManuallyDrop::take(&mut self.value) };
        if self.is_on_this_thread() { drop(value) } else { drop_on(self.owner, value) }
    }
}

impl<T: fmt::Debug> fmt::Debug for ThreadBound<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.get() {
            Some(value) => value.fmt(f),
            None => write!(f, "<{} of another thread>", type_name::<T>()),
        }
    }
}

/// A value on its way to its own thread. Dropping this leaks the value.
struct InTransit<T>(ManuallyDrop<T>);

// SAFETY: only `drop_on` makes one, and has it unwrapped on the thread that the value belongs to.
unsafe impl<T> Send for InTransit<T> {}

impl<T> InTransit<T> {
    fn drop_value(self) {
        drop(ManuallyDrop::into_inner(self.0));
    }
}

/// Has the thread `owner`, to which `value` belongs, drop it. Leaks it if that has ended.
#[cold]
pub(super) fn drop_on<T: 'static>(owner: ThreadToken, value: T) {
    let value = InTransit(ManuallyDrop::new(value));
    // The panic hook has reported a panic, and whatever the owner was doing has no part in it.
    owner.hand_over(Box::new(move || _ = contain(|| value.drop_value())));
}

/// Drops what other threads have handed over to this one, and returns how many things that was.
///
/// A local object whose last handle goes on another thread, and the value of a [`ThreadBound`] that
/// is dropped there, wait for their own thread. That drops them whenever it makes or frees a local
/// object, makes a `ThreadBound`, or ends. A thread that may do none of these for long can call this,
/// for example once in each turn of its event loop.
///
/// A panic in one of these drops is reported by the panic hook, and goes no further.
pub fn drop_handed_over() -> usize {
    mailbox::poll()
}
