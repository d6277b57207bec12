//! [`Transaction`]: changes to method tables that take effect together, or not at all.
//!
//! The tables are edited in place, so that each check sees the edits before it. Nobody else sees
//! them meanwhile: the runtime lock is held, and the caches are left alone until the commit.

use foldhash::HashMap;

use super::contents::{Action, Contents, Edit, MethodKey};
use super::error::PatchProblem;
use super::order::{Constraints, Order};
use crate::class::methods::MethodEntry;
use crate::class::patched::{Effect, Layer, PatchName};
use crate::class::refusal::MethodError;
use crate::class::runtime::{Locked, Runtime};
use crate::limits::MAX_INTERCEPTIONS;

#[must_use = "a transaction ends with `commit` or `roll_back`"]
pub(super) struct Transaction<'a> {
    runtime: &'a mut Locked,
    /// Each entry that has been edited, as it was. This keeps alive the bodies that the edits let
    /// go of, so that none is dropped under the lock.
    saved: HashMap<MethodKey, Option<MethodEntry>>,
}

impl<'a> Transaction<'a> {
    pub(super) fn new(runtime: &'a mut Locked) -> Self {
        Self { runtime, saved: HashMap::default() }
    }

    pub(super) fn runtime(&self) -> &Runtime {
        self.runtime
    }

    fn entry(&self, (class, selector): MethodKey) -> Option<&MethodEntry> {
        self.runtime[class].methods.get(&selector)
    }

    fn save(&mut self, method: MethodKey) {
        if !self.saved.contains_key(&method) {
            self.saved.insert(method, self.entry(method).cloned());
        }
    }

    /// Takes away all that `patch` has done to `method`.
    pub(super) fn withdraw(&mut self, patch: PatchName, method: MethodKey) {
        let (class, selector) = method;
        self.save(method);
        let Some(entry) = self.runtime[class].methods.get_mut(&selector) else { return };
        if entry.added_by() == Some(patch) {
            entry.body = None;
        }
        entry.change_layers(|patched| {
            patched.layers.retain(|layer| layer.patch != Some(patch));
            patched.added_by.take_if(|adder| *adder == patch);
        });
        self.runtime.prune(class, selector);
    }

    /// Makes each edit that fits, and returns what is wrong with the others, in the order listed.
    pub(super) fn make_all<'e>(
        &mut self,
        patch: PatchName,
        edits: impl Iterator<Item = (MethodKey, &'e Edit)>,
        order: &Order,
    ) -> Vec<PatchProblem> {
        // A patch may intercept what it adds, wherever it lists the two.
        let mut edits: Vec<_> = edits.collect();
        edits.sort_unstable_by_key(|(_, edit)| (edit.is_interception(), edit.number));

        let mut problems = Vec::new();
        for (method, edit) in edits {
            if let Err(error) = self.make(patch, method, &edit.action, order) {
                problems.push((edit.number, PatchProblem::Method(error)));
            }
        }
        problems.sort_by_key(|&(number, _)| number);
        problems.into_iter().map(|(_, problem)| problem).collect()
    }

    pub(super) fn make(
        &mut self,
        patch: PatchName,
        method: MethodKey,
        action: &Action,
        order: &Order,
    ) -> Result<(), MethodError> {
        let (class, selector) = method;
        if self.entry(method).is_some_and(|entry| entry.layers().len() >= MAX_INTERCEPTIONS) {
            return Err(MethodError::TooManyInterceptions { class, selector });
        }
        let (signature, effect) = match action {
            Action::Add(imp) => {
                self.runtime.check_addition(class, selector, imp)?;
                self.save(method);
                let mut imp = imp.clone().in_patch(patch);
                imp.link_to(None, class, selector);
                let entry = self.runtime.entry_for(class, selector, imp.signature);
                entry.body = Some(imp);
                entry.change_layers(|patched| patched.added_by = Some(patch));
                return Ok(());
            }
            Action::Layer(Effect::Intercept(imp)) => {
                let signature = self.runtime.check_interception(class, selector, imp)?;
                (signature, Effect::Intercept(imp.clone().in_patch(patch)))
            }
            Action::Layer(effect @ Effect::Wrap(imp, _)) => {
                (self.runtime.check_interception(class, selector, imp)?, effect.clone())
            }
            Action::Layer(Effect::Replace(imp)) => {
                self.runtime.check(class, selector, imp)?;
                (imp.signature, Effect::Replace(imp.clone().in_patch(patch)))
            }
            Action::Layer(Effect::Remove) => {
                let entry = self.entry(method).filter(|entry| entry.top_body().is_some());
                let entry = entry.ok_or(MethodError::NotOwn { class, selector })?;
                (entry.typed.signature, Effect::Remove)
            }
            &Action::Layer(Effect::Declare(declaration)) => {
                self.runtime.check_types(class, selector, declaration.signature())?;
                (declaration.signature(), Effect::Declare(declaration))
            }
        };
        self.save(method);
        self.runtime.entry_for(class, selector, signature).change_layers(|patched| {
            patched.layers.push(Layer { patch: Some(patch), effect });
            patched.layers.sort_by_key(|layer| order.rank_of(layer));
        });
        Ok(())
    }

    /// Puts in the place of all that the patch has done to `method` what `contents` has for it. An
    /// edit that has ceased to fit is left out.
    pub(super) fn remake(&mut self, contents: &Contents, method: MethodKey, order: &Order) {
        self.withdraw(contents.name, method);
        for edit in contents.edits.get(&method).into_iter().flatten() {
            _ = self.make(contents.name, method, &edit.action, order);
        }
    }

    /// An error for each other patch that replaces a method which `actions` replace too, with no
    /// stated order.
    pub(super) fn rivals<'e>(
        &self,
        patch: PatchName,
        actions: impl Iterator<Item = (MethodKey, &'e Action)>,
        constraints: &Constraints,
    ) -> Vec<MethodError> {
        let mut ordered = constraints.all_before(patch);
        ordered.extend(constraints.all_after(patch));
        ordered.insert(patch);

        let mut errors = Vec::new();
        for (method, _) in actions.filter(|(_, action)| action.decides_body()) {
            let (class, selector) = method;
            let layers = self.entry(method).map_or(&[][..], MethodEntry::layers);
            let deciding = layers.iter().filter(|layer| layer.effect.decides_body());
            for other in deciding.filter_map(|layer| layer.patch).filter(|it| !ordered.contains(it))
            {
                let (patch, other) = (patch.as_str(), other.as_str());
                errors.push(MethodError::Unordered { class, selector, patch, other });
            }
        }
        errors.dedup();
        errors
    }

    /// Puts the layers of `method` in `order`.
    pub(super) fn reorder(&mut self, method: MethodKey, order: &Order) {
        let (class, selector) = method;
        let rank = |layer: &Layer| order.rank_of(layer);
        if self.entry(method).is_none_or(|entry| entry.layers().is_sorted_by_key(rank)) {
            return;
        }
        self.save(method);
        if let Some(entry) = self.runtime[class].methods.get_mut(&selector) {
            entry.change_layers(|patched| patched.layers.sort_by_key(rank));
        }
    }

    pub(super) fn commit(self) {
        for &(class, selector) in self.saved.keys() {
            self.runtime.invalidate(class, selector);
        }
        self.runtime.retire(self.saved);
    }

    /// The bodies that this drops are clones of those in the caller's edits.
    pub(super) fn roll_back(self) {
        for ((class, selector), entry) in self.saved {
            let methods = &mut self.runtime[class].methods;
            match entry {
                Some(entry) => methods.insert(selector, entry),
                None => methods.remove(&selector),
            };
        }
    }
}
