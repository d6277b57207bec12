//! A short list that grows through a shared reference and is read without locks.

use std::iter;
use std::sync::OnceLock;

pub(crate) struct List<T>(OnceLock<Box<Node<T>>>);

struct Node<T> {
    value: T,
    rest: List<T>,
}

impl<T> List<T> {
    pub(crate) const fn new() -> Self {
        Self(OnceLock::new())
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        // Looks at the next node only when asked for it, which `successors` would not.
        let mut rest = self;
        iter::from_fn(move || {
            let node = rest.0.get()?;
            rest = &node.rest;
            Some(&node.value)
        })
    }

    /// The first item that is `wanted`, after appending `value` if there is none.
    ///
    /// `value` must be wanted. If it is not needed, it is dropped with no lock held.
    pub(crate) fn find_or_push(&self, wanted: impl Fn(&T) -> bool, value: T) -> &T {
        let mut spare = Some(Box::new(Node { value, rest: Self::new() }));
        let mut list = self;
        loop {
            let node = list.0.get_or_init(|| spare.take().expect("the new item is wanted"));
            if wanted(&node.value) {
                return &node.value;
            }
            list = &node.rest;
        }
    }

    /// Removes the oldest item.
    pub(crate) fn pop(&mut self) -> Option<T> {
        let Node { value, rest } = *self.0.take()?;
        *self = rest;
        Some(value)
    }
}

/// One item at a time, where the compiler's own would recurse.
impl<T> Drop for List<T> {
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}
