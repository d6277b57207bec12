//! Method tables: the truth that the caches repeat.
//!
//! Invariant: every body and interception in a class's [`MethodEntry`] has the entry's signature,
//! and needs nothing of its receiver that an instance of the class lacks.

use foldhash::HashMap;

use super::Class;
use super::chain::Interceptions;
use super::descriptor::Declaration;
use super::imp::Imp;
use super::patched::Patched;
use super::runtime::Runtime;
use crate::types::abi::Code;
use crate::types::selector::Sel;
use crate::types::signature::{Signature, TypedSel};
use crate::types::source::Visibility;

pub(crate) type MethodTable = HashMap<Sel, MethodEntry>;

/// What one class has for one selector.
#[derive(Clone)]
pub(crate) struct MethodEntry {
    /// The selector and its signature.
    pub(crate) typed: &'static TypedSel,
    /// Outlasts changes to the body, as the typed method that it describes does.
    pub(crate) declaration: Option<&'static Declaration>,
    /// The class's own body, which is beneath the layers of patches.
    pub(crate) body: Option<Imp>,
    pub(crate) interceptions: Interceptions,
    pub(crate) patched: Option<Box<Patched>>,
}

impl MethodEntry {
    pub(crate) fn new(typed: &'static TypedSel) -> Self {
        Self {
            typed,
            declaration: None,
            body: None,
            interceptions: Interceptions::default(),
            patched: None,
        }
    }

    /// The body, if it is plain code and nothing is in front of it.
    #[inline]
    pub(crate) fn plain_code(&self) -> Option<Code> {
        let is_alone = self.interceptions.is_empty() && self.patched.is_none();
        self.body.as_ref()?.plain_code().filter(|_| is_alone)
    }

    fn is_unused(&self) -> bool {
        !self.answers() && self.declaration.is_none() && self.patched.is_none()
    }

    /// Whether a search for a method stops here.
    #[inline]
    pub(crate) fn answers(&self) -> bool {
        self.top_body().is_some()
            || !self.interceptions.is_empty()
            || self.layers().iter().any(|layer| layer.interception().is_some())
    }
}

impl Runtime {
    /// The entries for `selector` in `class` and above, nearest first, each with its class.
    #[inline]
    pub(crate) fn entries(
        &self,
        class: Class,
        selector: Sel,
    ) -> impl Iterator<Item = (Class, &MethodEntry)> {
        class.ancestry().filter_map(move |owner| {
            let entry = self[owner].methods.get(&selector)?;
            Some((owner, entry))
        })
    }

    /// The entry that a send to an instance of `class` starts in.
    #[inline]
    pub(crate) fn find(&self, class: Class, selector: Sel) -> Option<(Class, &MethodEntry)> {
        self.entries(class, selector).find(|(_, entry)| entry.answers())
    }

    /// The class's own entry for `selector`, made with `signature` if need be.
    #[inline]
    pub(crate) fn entry_for(
        &mut self,
        class: Class,
        selector: Sel,
        signature: &'static Signature,
    ) -> &mut MethodEntry {
        self[class]
            .methods
            .entry(selector)
            .or_insert_with(|| MethodEntry::new(selector.typed(signature)))
    }

    /// Forgets an entry that has nothing left, so that its selector is free to take other types.
    pub(crate) fn prune(&mut self, class: Class, selector: Sel) {
        let methods = &mut self[class].methods;
        if methods.get(&selector).is_some_and(MethodEntry::is_unused) {
            methods.remove(&selector);
        }
    }

    /// Whether the message is public: declared `pub` at some level, or not declared at all.
    pub(crate) fn is_public(&self, class: Class, selector: Sel) -> bool {
        let declarations = self.entries(class, selector).filter_map(|(_, entry)| entry.declaration);
        let widest = declarations.map(|declaration| declaration.about().visibility).max();
        widest.is_none_or(|visibility| visibility == Visibility::Public)
    }

    /// Every selector that instances of `class` respond to; an overridden one more than once.
    pub(crate) fn selectors(&self, class: Class) -> impl Iterator<Item = Sel> {
        let entries = class.ancestry().flat_map(|owner| &self[owner].methods);
        entries.filter(|(_, entry)| entry.answers()).map(|(&selector, _)| selector)
    }
}
