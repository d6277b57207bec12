//! What reflection says about patches.

use std::fmt;

use super::Patch;
use super::contents::{Action, Contents};
use super::registry;
use crate::change::method::Method;
use crate::class::Class;
use crate::class::methods::MethodEntry;
use crate::class::patched::{Effect, PatchName};
use crate::class::protocol::Protocol;
use crate::class::runtime;
use crate::types::selector::Sel;

/// An applied [`Patch`], as it was when this was fetched.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PatchInfo {
    /// Its name.
    pub name: &'static str,
    /// The names that it states to come after, whether or not they are applied.
    pub after: Vec<String>,
    /// The names that it states to come before.
    pub before: Vec<String>,
    /// What it does to methods, in the order listed.
    pub methods: Vec<MethodPatch>,
    /// The protocols that it adds, each with its class.
    pub protocols: Vec<(Class, Protocol)>,
    /// The classes that it defines at run time.
    pub classes: Vec<Class>,
}

/// One thing that one patch does to one method. It prints as `armor intercepts -[Player damage:]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MethodPatch {
    /// The name of the patch.
    pub patch: &'static str,
    /// What it does.
    pub action: PatchAction,
    /// The class that it changes.
    pub class: Class,
    /// The method's selector.
    pub selector: Sel,
}

/// What a patch does to a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PatchAction {
    /// [`Patch::intercept`], or `#[wraps]` in a bundle.
    Intercept,
    /// [`Patch::replace_method`].
    Replace,
    /// [`Patch::add_method`].
    Add,
    /// [`Class::remove_method`], in a `#[load]` of a bundle.
    Remove,
}

impl PatchAction {
    fn of(effect: &Effect) -> Option<Self> {
        match effect {
            Effect::Intercept(_) | Effect::Wrap(..) => Some(Self::Intercept),
            Effect::Replace(_) => Some(Self::Replace),
            Effect::Remove => Some(Self::Remove),
            Effect::Declare(_) => None,
        }
    }
}

impl fmt::Display for MethodPatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.action {
            PatchAction::Intercept => "intercepts",
            PatchAction::Replace => "replaces",
            PatchAction::Add => "adds",
            PatchAction::Remove => "removes",
        };
        write!(f, "{} {verb} {}", self.patch, self.class.label(self.selector))
    }
}

impl Patch {
    /// Every applied patch, in order: each comes after those before it in the list.
    pub fn all() -> Vec<PatchInfo> {
        let registry = registry::lock();
        let mut applied: Vec<_> = registry.applied.values().map(|it| &it.contents).collect();
        applied.sort_by_key(|contents| registry.order.rank(contents.name));
        applied.into_iter().map(Contents::info).collect()
    }

    /// The applied patch with this name.
    pub fn named(name: &str) -> Option<PatchInfo> {
        Some(registry::lock().applied.get(name)?.contents.info())
    }
}

impl Contents {
    pub(super) fn info(&self) -> PatchInfo {
        let methods = self.listed_edits().filter_map(|((class, selector), edit)| {
            let action = match &edit.action {
                Action::Add(_) => PatchAction::Add,
                Action::Layer(effect) => PatchAction::of(effect)?,
            };
            Some(MethodPatch { patch: self.name.as_str(), action, class, selector })
        });
        PatchInfo {
            name: self.name.as_str(),
            after: self.after.clone(),
            before: self.before.clone(),
            methods: methods.collect(),
            protocols: self.protocols.clone(),
            classes: self.classes.clone(),
        }
    }
}

impl Class {
    /// What patches do to `selector` on this very class, in the order in which a message meets them.
    pub fn patches(self, selector: Sel) -> Vec<MethodPatch> {
        let runtime = runtime::lock();
        let entry = runtime[self].methods.get(&selector);
        entry.map_or(Vec::new(), |entry| patches_of(self, selector, entry))
    }
}

impl Method {
    /// What patches now do to this method, in the order in which a message meets them: those of
    /// its [class](Self::class), and then those of each superclass up to the one with a body.
    pub fn patches(&self) -> Vec<MethodPatch> {
        let runtime = runtime::lock();
        let mut patches = Vec::new();
        for (owner, entry) in runtime.entries(self.class(), self.selector()) {
            patches.extend(patches_of(owner, self.selector(), entry));
            if entry.top_body().is_some() {
                break;
            }
        }
        patches
    }
}

fn patches_of(class: Class, selector: Sel, entry: &MethodEntry) -> Vec<MethodPatch> {
    let describe =
        |patch: PatchName, action| MethodPatch { patch: patch.as_str(), action, class, selector };
    let outermost_first = entry.layers().iter().rev();
    let mut patches: Vec<_> = outermost_first
        .filter_map(|layer| Some(describe(layer.patch?, PatchAction::of(&layer.effect)?)))
        .collect();
    patches.sort_by_key(|patch| patch.action != PatchAction::Intercept);
    patches.extend(entry.added_by().map(|patch| describe(patch, PatchAction::Add)));
    patches
}
