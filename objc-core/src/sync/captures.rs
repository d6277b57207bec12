//! [`Captures`]: shared ownership of a closure whose type has been erased.
#![allow(unsafe_code)]

use std::sync::Arc;

/// An `Arc<dyn Send + Sync>` that points at its value. A plain one points at its counts, and has
/// to ask the vtable how far away the value is, at every call.
///
/// Invariant: the pointer is from `Arc::into_raw`, and this owns one strong count.
pub(crate) struct Captures(*const (dyn Send + Sync));

// SAFETY: it stands for an `Arc` of a value that is `Send + Sync`.
unsafe impl Send for Captures {}
// SAFETY: a reference to it allows no more than a clone does.
unsafe impl Sync for Captures {}

/// A pointer to a closure of no size would lie just past its allocation, which a leak checker then
/// takes for lost.
#[repr(C)]
struct Padded<F>(F, u8);

impl Captures {
    pub(crate) fn new(closure: impl Send + Sync + 'static) -> Self {
        if size_of_val(&closure) == 0 {
            Self(Arc::into_raw(Arc::new(Padded(closure, 0))))
        } else {
            Self(Arc::into_raw(Arc::new(closure)))
        }
    }

    /// The address of the closure, which stays valid for as long as this does.
    #[inline(always)]
    pub(crate) fn as_ptr(&self) -> *const () {
        self.0.cast()
    }
}

impl Clone for Captures {
    fn clone(&self) -> Self {
        // SAFETY: the pointer is from `Arc::into_raw`, and our count keeps the value alive.
        unsafe { Arc::increment_strong_count(self.0) };
        Self(self.0)
    }
}

impl Drop for Captures {
    fn drop(&mut self) {
        // SAFETY: the pointer is from `Arc::into_raw`, and the count that is given up is ours.
        unsafe { Arc::decrement_strong_count(self.0) }
    }
}
