//! What patches and wrappers have done to one method: a stack of *layers* on top of the class's own body.
//!
//! A message meets the method's plain interceptions, then the layers that intercept, then those that
//! replace, and last the class's own body. Layers never alter what is beneath them, so taking one
//! away restores what was there.

use std::borrow::Borrow;
use std::sync::Arc;
use std::{fmt, mem};

use super::Class;
use super::chain::{Applies, ChainNode};
use super::descriptor::Declaration;
use super::imp::{Imp, Needs, Origin};
use super::methods::MethodEntry;
use super::wrapper::PlainForm;
use crate::sync::names::{Named, Names};
use crate::types::selector::Sel;

/// The name of a patch. It is interned, as a selector is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PatchName(pub(crate) &'static InternedName);

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct InternedName(&'static str);

impl Named for InternedName {
    fn name(&self) -> &'static str {
        self.0
    }
}

impl PatchName {
    pub(crate) fn new(text: &str) -> Self {
        static NAMES: Names<InternedName> = Names::new();

        Self(NAMES.find(text).unwrap_or_else(|| {
            let text = &*text.to_owned().leak();
            NAMES.get_or_insert(text, || InternedName(text))
        }))
    }

    pub(crate) fn as_str(self) -> &'static str {
        self.0.0
    }
}

impl Borrow<str> for PatchName {
    fn borrow(&self) -> &str {
        self.as_str()
    }
}

impl fmt::Display for PatchName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// Tells one application of a patch from every other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Version {
    pub(crate) patch: PatchName,
    pub(crate) number: u64,
}

/// The part of a [`MethodEntry`] that it has only while patches or wrappers touch it.
#[derive(Clone)]
pub(crate) struct Patched {
    /// Innermost first.
    pub(crate) layers: Vec<Layer>,
    /// The patch that added the entry's own body, and will take it away again.
    pub(crate) added_by: Option<PatchName>,
    /// The entry's declaration, where no layer declares the method.
    own_declaration: Option<&'static Declaration>,
}

#[derive(Clone)]
pub(crate) struct Layer {
    /// `None` for a wrapper that came with its class or with the program. Those are innermost.
    pub(crate) patch: Option<PatchName>,
    pub(crate) effect: Effect,
}

#[derive(Clone)]
pub(crate) enum Effect {
    Intercept(Imp),
    /// A `#[wraps]` method: its chained form, and its plain one.
    Wrap(Imp, PlainForm),
    Replace(Imp),
    /// Hides the bodies beneath it.
    Remove,
    #[cfg_attr(not(feature = "bundles"), expect(dead_code, reason = "only a bundle declares"))]
    Declare(&'static Declaration),
}

impl Effect {
    /// Whether it settles what the method's body is.
    pub(crate) fn decides_body(&self) -> bool {
        matches!(self, Self::Replace(_) | Self::Remove)
    }
}

impl Layer {
    pub(crate) fn interception(&self) -> Option<&Imp> {
        if let Effect::Intercept(imp) | Effect::Wrap(imp, _) = &self.effect {
            Some(imp)
        } else {
            None
        }
    }

    fn replacement(&self) -> Option<&Imp> {
        if let Effect::Replace(imp) = &self.effect { Some(imp) } else { None }
    }

    fn declaration(&self) -> Option<&'static Declaration> {
        if let Effect::Declare(declaration) = self.effect { Some(declaration) } else { None }
    }
}

impl Imp {
    /// This body, marked so that a failure in it names `patch`. A compiled method stays plain code,
    /// and its panics name its source file.
    pub(crate) fn in_patch(mut self, patch: PatchName) -> Self {
        if self.origin == Origin::Runtime {
            self.node.applies = Applies::InPatch(patch);
        }
        self
    }
}

impl MethodEntry {
    /// Innermost first.
    #[inline]
    pub(crate) fn layers(&self) -> &[Layer] {
        self.patched.as_ref().map_or(&[], |patched| &patched.layers)
    }

    pub(crate) fn added_by(&self) -> Option<PatchName> {
        self.patched.as_ref()?.added_by
    }

    /// The outermost patch that replaces or removes the method.
    pub(crate) fn replaced_by(&self) -> Option<PatchName> {
        self.layers().iter().rfind(|layer| layer.effect.decides_body())?.patch
    }

    /// The body that the interceptions lead to, not yet linked to those that it replaces.
    #[inline]
    pub(crate) fn top_body(&self) -> Option<&Imp> {
        let top = self.layers().iter().rfind(|layer| layer.effect.decides_body());
        top.map_or(self.body.as_ref(), Layer::replacement)
    }

    /// Lets `change` edit what patches have done, and keeps the rest of the entry in step.
    pub(crate) fn change_layers(&mut self, change: impl FnOnce(&mut Patched)) {
        let unpatched =
            Patched { layers: Vec::new(), added_by: None, own_declaration: self.declaration };
        let mut patched = self.patched.take().unwrap_or_else(|| Box::new(unpatched));
        change(&mut patched);
        let declared = patched.layers.iter().rev().find_map(Layer::declaration);
        self.declaration = declared.or(patched.own_declaration);
        if !patched.layers.is_empty() || patched.added_by.is_some() {
            self.patched = Some(patched);
        }
    }

    /// Puts a wrapper that belongs to no patch outside the others of its kind.
    pub(crate) fn add_wrapper(&mut self, effect: Effect) {
        self.change_layers(|patched| {
            let position = patched.layers.partition_point(|layer| layer.patch.is_none());
            patched.layers.insert(position, Layer { patch: None, effect });
        });
    }

    /// The declaration that is beneath the layers.
    pub(crate) fn own_declaration(&self) -> Option<&'static Declaration> {
        self.patched.as_ref().map_or(self.declaration, |patched| patched.own_declaration)
    }

    /// Sets the declaration that is beneath the layers.
    pub(crate) fn set_own_declaration(&mut self, declaration: Option<&'static Declaration>) {
        self.change_layers(|patched| patched.own_declaration = declaration);
    }

    /// The [top body](Self::top_body), whose `original!` leads down through the others. The entry is
    /// `owner`'s own for `selector`.
    pub(crate) fn linked_body(&self, owner: Class, selector: Sel) -> Option<Imp> {
        let mut body = self.body.clone();
        for layer in self.layers().iter().filter(|layer| layer.effect.decides_body()) {
            let beneath = mem::replace(&mut body, layer.replacement().cloned());
            if let Some(imp) = &mut body {
                imp.link_to(beneath, owner, selector);
            }
        }
        body
    }

    /// The chain that follows the plain interceptions.
    #[inline]
    pub(crate) fn chain_behind_interceptions(
        &self,
        owner: Class,
        selector: Sel,
    ) -> Option<ChainNode> {
        let inherited = || Imp::inherited(owner, selector, self.typed.signature);
        let mut chain = self.linked_body(owner, selector).or_else(inherited).map(|imp| imp.node);
        for layer in self.layers() {
            let Some(imp) = layer.interception() else { continue };
            if let Effect::Wrap(_, plain) = layer.effect
                && let Some(node) = chain.as_ref().and_then(|rest| plain.in_front_of(rest))
            {
                chain = Some(node);
                continue;
            }
            let mut node = imp.node.clone();
            node.next = chain.map(Arc::new);
            chain = Some(node);
        }
        chain
    }
}

impl Imp {
    /// Makes this body's `original!` lead to `previous`, or else to what `class` inherits, unless
    /// it has none or leads somewhere already.
    pub(crate) fn link_to(&mut self, previous: Option<Self>, class: Class, selector: Sel) {
        if self.lacks_original()
            && let Some(previous) =
                previous.or_else(|| Self::inherited(class, selector, self.signature))
        {
            self.node.next = Some(Arc::new(previous.node));
            self.needs = Needs::KindOf(class);
        }
    }

    #[inline]
    pub(crate) fn lacks_original(&self) -> bool {
        self.uses_original && self.node.next.is_none()
    }
}
