//! Chains: the list of bodies that one message passes down, each `original!` going to the next.
//!
//! A chain starts with interceptions and ends with the method's body, behind which may stand the
//! bodies that it replaced. Nodes are shared and never change once a call can see them, so a call
//! finishes with the closures that it began with. [`send::chain`](crate::send::chain) runs them.
//!
//! Invariant: every node that applies to a message takes that message's receiver and signature.

use std::error::Error;
use std::panic::Location;
use std::sync::Arc;
use std::thread::{self, ThreadId};
use std::{iter, ptr};

use super::Class;
use super::patched::PatchName;
use crate::sync::captures::Captures;
use crate::types::abi::{Code, Frame};
use crate::types::selector::Sel;
use crate::types::signature::{Signature, TypedSel};

/// What one class runs for one selector, as it was at one moment.
pub(crate) struct Chain {
    pub(crate) selector: Sel,
    pub(crate) signature: &'static Signature,
    pub(crate) first: ChainNode,
    /// The method's body, where `first` and the nodes behind it are interceptions.
    pub(crate) body: Option<ChainNode>,
}

#[derive(Clone)]
pub(crate) struct ChainNode {
    pub(crate) body: Body,
    pub(crate) applies: Applies,
    pub(crate) next: Option<Arc<Self>>,
    /// `None` for a method's body.
    pub(crate) interception: Option<InterceptionId>,
}

/// In place of the receiver, the two kinds of closure get the address of their call.
#[derive(Clone)]
#[repr(u8)]
pub(crate) enum Body {
    Native(Code),
    Closure(Code, Captures),
    /// A closure for any signature.
    Framed(EnterFramed, Captures),
    /// Whatever method `class` has for the typed selector at the time of the call.
    LookUp(Class, &'static TypedSel),
}

/// Consumes a frame's arguments, and leaves a result there if it succeeds.
pub(crate) type EnterFramed =
    unsafe fn(*const (), Frame<'_>) -> Result<(), Box<dyn Error + Send + Sync>>;

/// The messages that run a node. The others go on to the next.
#[derive(Clone, Copy)]
pub(crate) enum Applies {
    Always,
    /// An object's own interception outlasts its class's method, which may come back with other types.
    ToSignature(&'static Signature),
    OnThread(ThreadId),
    /// Always, and a failure in the node names this patch.
    InPatch(PatchName),
}

/// Tells one interception from every other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct InterceptionId {
    pub(crate) number: u64,
    pub(crate) made_at: &'static Location<'static>,
}

impl Applies {
    /// The quick part of [`to`](Self::to): false may be a wrong answer.
    #[inline(always)]
    pub(crate) fn surely_to(self, signature: &Signature) -> bool {
        match self {
            Self::Always => true,
            Self::ToSignature(own) => ptr::eq(own, signature),
            Self::OnThread(_) | Self::InPatch(_) => false,
        }
    }

    /// Whether a message with `signature`, on this thread, runs the node.
    #[inline]
    pub(crate) fn to(self, signature: &Signature) -> bool {
        thread_local!(static CURRENT: ThreadId = thread::current().id());

        match self {
            Self::Always | Self::InPatch(_) => true,
            Self::ToSignature(own) => own == signature,
            Self::OnThread(thread) => CURRENT.with(|&current| current == thread),
        }
    }
}

impl ChainNode {
    #[inline(always)]
    pub(crate) fn new(body: Body) -> Self {
        Self { body, applies: Applies::Always, next: None, interception: None }
    }

    /// The node's code, if a send can call it with no chain.
    #[inline]
    pub(crate) fn plain_code(&self) -> Option<Code> {
        match (&self.body, self.applies) {
            (&Body::Native(code), Applies::Always) => Some(code),
            _ => None,
        }
    }

    /// This node and those behind it.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Self> {
        iter::successors(Some(self), |node| node.next.as_deref())
    }
}

/// Frees a long chain in a loop, where the derived drop would recurse.
impl Drop for ChainNode {
    #[inline]
    fn drop(&mut self) {
        while let Some(mut next) = self.next.take().and_then(Arc::into_inner) {
            self.next = next.next.take();
        }
    }
}

/// The interceptions of one method, in the order in which they run.
///
/// A change copies the nodes in front of it that a call may be using, and shares the rest.
#[derive(Clone, Default)]
pub(crate) struct Interceptions {
    pub(super) first: Option<Arc<ChainNode>>,
    pub(super) len: usize,
}

impl Interceptions {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.first.is_none()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &ChainNode> {
        self.first.iter().flat_map(|first| first.iter())
    }

    /// Puts `node` behind the first `position` nodes.
    pub(crate) fn insert(&mut self, position: usize, mut node: ChainNode) {
        let place = self.place(position);
        node.next = place.take();
        *place = Some(Arc::new(node));
        self.len += 1;
    }

    /// Takes out the first node that is `unwanted`. Dropping it may run user code.
    pub(crate) fn remove(
        &mut self,
        unwanted: impl Fn(&ChainNode) -> bool,
    ) -> Option<Arc<ChainNode>> {
        let position = self.iter().position(unwanted)?;
        let place = self.place(position);
        let removed = place.take()?;
        place.clone_from(&removed.next);
        self.len -= 1;
        Some(removed)
    }

    /// Where the node at `position` is held.
    fn place(&mut self, position: usize) -> &mut Option<Arc<ChainNode>> {
        let mut place = &mut self.first;
        for _ in 0..position {
            let node = place.as_mut().expect("the position is in the list");
            place = &mut Arc::make_mut(node).next;
        }
        place
    }
}
