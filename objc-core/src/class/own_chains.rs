//! The interceptions that one object has of its own: a chain for each selector, in an attachment.
//!
//! Sends read the chains without locks. They change under the runtime lock.

use std::hash::BuildHasher;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU16, AtomicU32};
use std::sync::{Arc, OnceLock};

use foldhash::quality::FixedState;

use super::chain::{Applies, ChainNode, Interceptions};
use super::dispatch_table::TableKind;
use super::runtime::Locked;
use crate::object::attachment::AttachmentKey;
use crate::object::header::Object;
use crate::sync::hazard::Protected;
use crate::types::selector::Sel;
use crate::types::signature::Signature;

/// The chain of the first selector that was intercepted, which is the root of the object's tree.
static ROOT: AttachmentKey<Arc<OwnChain>> = AttachmentKey::new();

const BRANCHES: usize = 4;

/// One object's interceptions of one selector.
///
/// The object's chains form a tree that only grows, in which the digits of a selector's hash choose
/// the branches. So one chain takes little memory, and thousands are still found quickly.
pub(crate) struct OwnChain {
    selector: Sel,
    pub(crate) first: Protected<ChainNode>,
    len: AtomicU16,
    /// How many of the last nodes are methods that were added to the object: one at the most, except
    /// while a bundle is being replaced.
    methods: AtomicU16,
    /// In the root: how many chains of the tree have interceptions.
    in_use: AtomicU32,
    children: OnceLock<Box<[OnceLock<Arc<Self>>; BRANCHES]>>,
}

/// The branch to take at each level on the way to `selector`.
fn branches(selector: Sel) -> impl Iterator<Item = usize> {
    let hash = FixedState::default().hash_one(selector);
    (0..).map(move |level| hash.rotate_right(level * BRANCHES.ilog2()) as usize % BRANCHES)
}

impl OwnChain {
    fn new(selector: Sel) -> Arc<Self> {
        Arc::new(Self {
            selector,
            first: Protected::new(),
            len: AtomicU16::new(0),
            methods: AtomicU16::new(0),
            in_use: AtomicU32::new(0),
            children: OnceLock::new(),
        })
    }

    #[inline(always)]
    pub(crate) fn find(object: &Object, selector: Sel) -> Option<&Self> {
        let root = object.attachment(&ROOT)?;
        if root.selector == selector { Some(root) } else { root.find_below(selector) }
    }

    #[inline(never)]
    fn find_below(&self, selector: Sel) -> Option<&Self> {
        let mut chain = self;
        for branch in branches(selector) {
            chain = chain.children.get()?[branch].get()?;
            if chain.selector == selector {
                break;
            }
        }
        Some(chain)
    }

    pub(crate) fn find_or_add(object: &Object, selector: Sel) -> &Arc<Self> {
        let mut chain = object.attach(&ROOT, || Self::new(selector));
        for branch in branches(selector) {
            if chain.selector == selector {
                break;
            }
            let children = chain.children.get_or_init(Box::default);
            chain = children[branch].get_or_init(|| Self::new(selector));
        }
        chain
    }

    /// How many selectors `object` has interceptions for.
    pub(crate) fn count_in_use(object: &Object) -> usize {
        object.attachment(&ROOT).map_or(0, |root| root.in_use.load(Relaxed) as usize)
    }

    /// The selectors that `object` has interceptions for.
    pub(crate) fn selectors_in_use(object: &Object) -> Vec<Sel> {
        let mut selectors = Vec::new();
        let mut pending = Vec::from_iter(object.attachment(&ROOT));
        while let Some(chain) = pending.pop() {
            if chain.len() > 0 {
                selectors.push(chain.selector);
            }
            let children = chain.children.get().into_iter().flat_map(|children| children.iter());
            pending.extend(children.filter_map(OnceLock::get));
        }
        selectors
    }

    pub(crate) fn len(&self) -> usize {
        self.len.load(Relaxed) as usize
    }

    pub(crate) fn methods(&self) -> usize {
        self.methods.load(Relaxed).into()
    }

    pub(crate) fn set_methods(&self, _: &mut Locked, count: usize) {
        self.methods.store(count as u16, Relaxed);
    }

    /// The signature of the newest interception that has one.
    fn newest_signature(&self) -> Option<&'static Signature> {
        self.first.read()?.iter().find_map(|node| match node.applies {
            Applies::ToSignature(signature) => Some(signature),
            Applies::Always | Applies::OnThread(_) | Applies::InPatch(_) => None,
        })
    }

    /// Lets `change` edit the interceptions. `object` has this chain, and is `None` if it is dying.
    pub(crate) fn update(
        &self,
        runtime: &mut Locked,
        object: Option<&Object>,
        change: impl FnOnce(&mut Interceptions),
    ) {
        let was_in_use = self.len() > 0;
        let mut interceptions = Interceptions { first: self.first.get(), len: self.len() };
        change(&mut interceptions);
        self.len.store(interceptions.len as u16, Relaxed);
        // The cell needs an `Arc` that it has not held before.
        let first = interceptions.first.map(|first| Arc::new(Arc::unwrap_or_clone(first)));
        self.first.replace(first, runtime.split().1);

        let Some(root) = object.and_then(|object| object.attachment(&ROOT)) else { return };
        match (was_in_use, self.len() > 0) {
            (false, true) => _ = root.in_use.fetch_add(1, Relaxed),
            (true, false) => _ = root.in_use.fetch_sub(1, Relaxed),
            _ => {}
        }
    }
}

impl Object {
    /// The signature with which this object's own chain answers `selector`, where its class does not.
    #[inline]
    pub(crate) fn own_signature(&self, selector: Sel) -> Option<&'static Signature> {
        if self.table().kind != TableKind::PerObject {
            return None;
        }
        OwnChain::find(self, selector)?.newest_signature()
    }
}
