//! How the getter of a `#[property]` reads a `Cell`, which lends nothing.

use std::cell::Cell;
use std::mem::DropGuard;

/// `CellReader(&cell).read()` copies the value if it can, and otherwise uses [`ReadByClone`].
pub struct CellReader<'a, T>(pub &'a Cell<T>);

impl<T: Copy> CellReader<'_, T> {
    /// A copy of the value.
    #[inline(always)]
    pub fn read(&self) -> T {
        self.0.get()
    }
}

impl<T: Default> CellReader<'_, T> {
    /// Lends the value, while the cell holds the default.
    #[inline(always)]
    pub fn with<R>(&self, read: impl FnOnce(&T) -> R) -> R {
        let value = DropGuard::new(self.0.take(), |value| self.0.set(value));
        read(&value)
    }
}

/// Reads a value that is not `Copy`, such as an `Option<Id<T>>`.
pub trait ReadByClone<T> {
    /// A clone of the value.
    fn read(&self) -> T
    where
        T: Clone + Default;
}

impl<T> ReadByClone<T> for CellReader<'_, T> {
    #[inline(always)]
    fn read(&self) -> T
    where
        T: Clone + Default,
    {
        self.with(T::clone)
    }
}
