//! Stops hooks that lead back to each other before the stack overflows.

use std::cell::Cell;

use crate::limits::MAX_HOPS;

thread_local! {
    /// How many hooks this thread is inside.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Set in [`DEPTH`] from when it reaches the limit until it is zero again. Otherwise a cycle that
/// branches would be walked to the limit along every path.
const LIMIT_REACHED: usize = 1 << (usize::BITS - 1);

/// One level of [`DEPTH`].
pub(super) struct Nested;

impl Nested {
    /// `None` past the limit.
    #[inline]
    pub(super) fn enter() -> Option<Self> {
        let depth = DEPTH.get();
        if depth >= MAX_HOPS {
            DEPTH.set(depth | LIMIT_REACHED);
            return None;
        }
        DEPTH.set(depth + 1);
        Some(Self)
    }
}

impl Drop for Nested {
    #[inline]
    fn drop(&mut self) {
        let depth = DEPTH.get() - 1;
        DEPTH.set(if depth == LIMIT_REACHED { 0 } else { depth });
    }
}
