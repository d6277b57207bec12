//! Patches: a list of changes for each, which every look-up sorts and stacks afresh.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Imp, Model, Object, Outcome, Side};
use crate::program::{self, Action, Body, Selector};

#[derive(Clone)]
pub struct Patch {
    after: Vec<usize>,
    before: Vec<usize>,
    changes: Vec<(Action, (Side, Selector), Body)>,
}

impl Model {
    pub(super) fn apply(&mut self, patch: program::Patch, this: Object) -> Outcome<()> {
        let program::Patch { name, after, before, changes } = patch;
        let changes: Vec<_> = (changes.into_iter())
            .map(|(action, side, selector, body)| (action, (self.side(side, this), selector), body))
            .collect();
        for &(_, method, _) in &changes {
            if changes.iter().all(|it| it.1 != method || it.0 == Action::Intercept) {
                self.resolve(method.0, method.1);
            }
        }

        let saved = (self.methods.clone(), self.added_by.clone(), self.patches.clone());
        if self.fit_in(name, Patch { after, before, changes }).is_none() {
            (self.methods, self.added_by, self.patches) = saved;
            return Err("refused");
        }
        Ok(())
    }

    /// `None` if the patch does not fit, in which case the model is left half changed.
    fn fit_in(&mut self, name: usize, patch: Patch) -> Option<()> {
        _ = self.unpatch(name);
        let listed = |wanted| patch.changes.iter().filter(move |change| change.0 == wanted);
        for (_, (side, selector), body) in listed(Action::Add) {
            (!self.owns(*side, *selector)).then_some(())?;
            self.install(*side, *selector, Imp::Closure(body.clone(), None));
            self.added_by.insert((*side, *selector), name);
        }
        let changes = listed(Action::Replace).cloned().collect();
        self.patches.insert(name, Patch { changes, ..patch.clone() });
        for &(_, (side, selector), _) in listed(Action::Intercept) {
            let is_declared = self.ancestry(side).any(|it| self.declared.contains(&(it, selector)));
            (is_declared || self.responder(side, selector).is_some()).then_some(())?;
        }
        self.patches.insert(name, patch.clone());

        (!self.later_than(name).contains(&name)).then_some(())?;
        for &(_, method, _) in listed(Action::Replace) {
            for (other, _) in self.layers(Action::Replace, method) {
                let is_ordered = other == name
                    || self.later_than(name).contains(&other)
                    || self.later_than(other).contains(&name);
                is_ordered.then_some(())?;
            }
        }
        Some(())
    }

    pub(super) fn unpatch(&mut self, name: usize) -> Outcome<()> {
        self.patches.remove(&name).ok_or("none")?;
        for (method, _) in self.added_by.extract_if(|_, adder| *adder == name) {
            self.methods.remove(&method);
        }
        Ok(())
    }

    fn is_stated_after(&self, later: usize, earlier: usize) -> bool {
        self.patches[&later].after.contains(&earlier)
            || self.patches[&earlier].before.contains(&later)
    }

    fn later_than(&self, name: usize) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        for _ in 0..self.patches.len() {
            for &other in self.patches.keys() {
                if found.iter().chain([&name]).any(|&it| self.is_stated_after(other, it)) {
                    found.insert(other);
                }
            }
        }
        found
    }

    fn order(&self) -> Vec<usize> {
        let mut left = Vec::from_iter(self.patches.keys().copied());
        let mut order = Vec::new();
        while let Some(next) =
            left.iter().position(|&it| !left.iter().any(|&other| self.is_stated_after(it, other)))
        {
            order.push(left.remove(next));
        }
        order
    }

    /// The bodies with which patches do `action` to `method`, innermost first, each with its patch.
    pub(super) fn layers(&self, action: Action, method: (Side, Selector)) -> Vec<(usize, Body)> {
        let of = |name| {
            let changes = self.patches[&name].changes.iter();
            let wanted = changes.filter(move |it| (it.0, it.1) == (action, method));
            wanted.map(move |it| (name, it.2.clone()))
        };
        self.order().into_iter().flat_map(of).collect()
    }

    pub(super) fn is_replaced(&self, side: Side, selector: Selector) -> bool {
        !self.layers(Action::Replace, (side, selector)).is_empty()
    }

    /// As `own_or_inherited`, with the replacements of patches on top.
    pub(super) fn patched_body(&self, side: Side, selector: Selector) -> Option<Imp> {
        let replacements = self.layers(Action::Replace, (side, selector)).into_iter();
        replacements.fold(self.own_or_inherited(side, selector), |beneath, (_, body)| {
            Some(Imp::Closure(body, beneath.map(|imp| (side, Rc::new(imp)))))
        })
    }
}
