//! Method tables: the truth that the caches repeat.
//!
//! Invariant: every body and interception in a class's [`Slot`] has the slot's signature, and needs
//! nothing of its receiver that an instance of the class lacks.

use std::sync::Arc;
use std::thread::ThreadId;

use foldhash::HashMap;

use super::Class;
use super::descriptor::Declaration;
use super::imp::Imp;
use super::link::Link;
use super::runtime::Runtime;
use crate::types::selector::Sel;
use crate::types::signature::Key;
use crate::types::source::{Source, Visibility};

pub(crate) type MethodTable = HashMap<Sel, Slot>;

/// What one class has for one selector.
pub(crate) struct Slot {
    /// The selector and its signature.
    pub(crate) key: &'static Key,
    /// Outlasts changes to the body, as the typed method that it describes does.
    pub(crate) declaration: Option<&'static Declaration>,
    pub(crate) body: Option<Imp>,
    /// Oldest first.
    pub(crate) interceptors: Vec<Interceptor>,
}

#[derive(Clone)]
pub(crate) struct Interceptor {
    pub(crate) id: u64,
    /// The one thread that it applies to, if not all.
    pub(crate) thread: Option<ThreadId>,
    pub(crate) imp: Imp,
    pub(crate) source: Source,
}

/// `interceptors`, oldest first, in a line in front of `last`.
pub(crate) fn stack(interceptors: &[Interceptor], last: Option<Link>) -> Option<Link> {
    interceptors.iter().fold(last, |next, Interceptor { imp, thread, .. }| {
        Some(Link { body: imp.link.body.clone(), thread: *thread, next: next.map(Arc::new) })
    })
}

impl Slot {
    pub(crate) fn new(key: &'static Key) -> Self {
        Self { key, declaration: None, body: None, interceptors: Vec::new() }
    }

    /// Whether a search for a method stops here.
    #[inline]
    pub(crate) fn answers(&self) -> bool {
        self.body.is_some() || !self.interceptors.is_empty()
    }
}

impl Runtime {
    /// The slots for `selector` in `class` and above, nearest first, each with its class.
    #[inline]
    pub(crate) fn slots(
        &self,
        class: Class,
        selector: Sel,
    ) -> impl Iterator<Item = (Class, &Slot)> {
        (class.ancestry())
            .filter_map(move |owner| Some((owner, self[owner].methods.get(&selector)?)))
    }

    /// The slot that a send to an instance of `class` starts in.
    #[inline]
    pub(crate) fn find(&self, class: Class, selector: Sel) -> Option<(Class, &Slot)> {
        self.slots(class, selector).find(|(_, slot)| slot.answers())
    }

    /// Whether the message is public: declared `pub` at some level, or not declared at all.
    pub(crate) fn is_public(&self, class: Class, selector: Sel) -> bool {
        let mut declared =
            self.slots(class, selector).filter_map(|(_, slot)| slot.declaration).peekable();
        declared.peek().is_none() || declared.any(|it| it.about().visibility == Visibility::Public)
    }

    /// Every selector that instances of `class` respond to; an overridden one more than once.
    pub(crate) fn selectors(&self, class: Class) -> impl Iterator<Item = Sel> {
        let slots = class.ancestry().flat_map(|owner| &self[owner].methods);
        slots.filter(|(_, slot)| slot.answers()).map(|(&selector, _)| selector)
    }
}
