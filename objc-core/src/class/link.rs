//! [`Link`]: a body, and what its `original!` reaches.
//!
//! Invariant: given a receiver that suits the first link of a line, every link takes that receiver
//! and the same signature.

use std::sync::Arc;
use std::thread::ThreadId;

use super::Class;
use crate::types::abi::{Code, Frame};
use crate::types::signature::Key;

#[derive(Clone)]
pub(crate) struct Link {
    pub(crate) body: Body,
    /// The one thread that runs the body, if not all. The others go on to `next`.
    pub(crate) thread: Option<ThreadId>,
    pub(crate) next: Option<Arc<Self>>,
}

/// In place of the receiver, the two kinds of closure get the address of their call.
#[derive(Clone)]
#[repr(u8)]
pub(crate) enum Body {
    Native(Code),
    Closure(Code, Captures),
    /// A closure for any signature.
    Framed(unsafe fn(*const (), Frame<'_>), Captures),
    /// Whatever `class` has for the key's selector at the time of the call.
    Inherited {
        class: Class,
        key: &'static Key,
    },
}

/// Boxed, so that a call finds them without asking a vtable for their alignment.
pub(crate) type Captures = Arc<Box<dyn Send + Sync>>;

impl Link {
    #[inline]
    pub(crate) fn new(body: Body) -> Self {
        Self { body, thread: None, next: None }
    }
}

/// Unlinks a long line in a loop, where the derived drop would recurse.
impl Drop for Link {
    #[inline]
    fn drop(&mut self) {
        while let Some(mut next) = self.next.take().and_then(Arc::into_inner) {
            self.next = next.next.take();
        }
    }
}
