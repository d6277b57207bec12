//! A bundle's patch, which grows while the bundle's loads run.
//!
//! Each change that a load makes takes effect at once. What the loads of the earlier build installed
//! stays meanwhile, as *leftovers*, so that no method is without its hook. A method's leftovers go in
//! the step in which a new load first changes it, and the rest when the loads have finished.

use std::sync::Arc;

use foldhash::HashSet;
use parking_lot::Mutex;

use super::contents::{Action, Contents, MethodKey};
use super::error::PatchProblem;
use super::registry::{self, Applied, Registry};
use super::transaction::Transaction;
use crate::class::error::ClassError;
use crate::class::imp::Imp;
use crate::class::patched::{Effect, Version};
use crate::class::refusal::MethodError;
#[cfg(feature = "bundles")]
use crate::class::runtime::Locked;
use crate::class::runtime::{self, Runtime};
use crate::class::{Class, loading};
use crate::types::selector::Sel;

/// A bundle whose loads are running.
#[derive(Clone)]
pub(crate) struct Loading {
    /// The patch without leftovers.
    pub(crate) contents: Contents,
    /// The methods that still have leftovers.
    pub(crate) with_leftovers: HashSet<MethodKey>,
    /// The patches that the loads have replaced, to put back if they fail.
    pub(crate) displaced: Vec<Applied>,
}

/// The running load of a bundle, through which changes go to the bundle's patch.
#[derive(Clone, Copy)]
pub(crate) struct BundleLoad(pub(crate) Version);

/// Names one edit that a load has made.
#[derive(Clone, Copy)]
pub(crate) struct EditId {
    bundle: Version,
    method: MethodKey,
    number: usize,
}

impl BundleLoad {
    /// `None` unless this thread is running a load of a bundle that is still open.
    #[inline]
    pub(crate) fn current() -> Option<Self> {
        loading::current().filter(|&bundle| registry::lock().is_applied(bundle)).map(Self)
    }

    pub(crate) fn intercept(self, method: MethodKey, imp: Imp) -> Result<EditId, MethodError> {
        let interception = Action::Layer(Effect::Intercept(imp));
        let [id] = self.edit([method], |_| Ok([interception.clone()]))?;
        Ok(id)
    }

    pub(crate) fn add_method(self, method: MethodKey, imp: &Imp) -> Result<(), MethodError> {
        let (class, selector) = method;
        let add = |runtime: &Runtime| match runtime.own_body(class, selector) {
            Some(_) => Err(MethodError::AlreadyDefined { class, selector }),
            None => Ok([Action::Add(imp.clone())]),
        };
        self.edit([method], add).map(drop)
    }

    /// Gives the class's own method the `effect`, and returns the body that it had.
    pub(crate) fn change_body(
        self,
        method: MethodKey,
        effect: &Effect,
    ) -> Result<Option<Imp>, MethodError> {
        let (class, selector) = method;
        let mut old = None;
        self.edit([method], |runtime| {
            old = runtime.own_body(class, selector);
            Ok([Action::Layer(effect.clone())])
        })?;
        Ok(old)
    }

    pub(crate) fn exchange(self, methods: [MethodKey; 2]) -> Result<(), MethodError> {
        let swap = |runtime: &Runtime| {
            let [first, second] = methods.map(|(class, selector)| {
                let inherited = || {
                    let (_, entry) = runtime.find(class, selector)?;
                    Imp::inherited(class, selector, entry.typed.signature)
                };
                let body = runtime.own_body(class, selector).or_else(inherited);
                body.ok_or(MethodError::NotFound { class, selector })
            });
            Ok([second?, first?].map(|imp| Action::Layer(Effect::Replace(imp))))
        };
        self.edit(methods, swap).map(drop)
    }

    /// Makes one edit to each of `methods`, all or none. `choose` sees them without their leftovers.
    /// Something outside must hold each body that it returns, so that none is dropped under the lock.
    fn edit<const N: usize>(
        self,
        methods: [MethodKey; N],
        choose: impl FnOnce(&Runtime) -> Result<[Action; N], MethodError>,
    ) -> Result<[EditId; N], MethodError> {
        let mut runtime = runtime::lock();
        let mut registry = registry::lock();
        let constraints = registry.constraints();
        let Registry { applied, order, .. } = &mut *registry;
        let (patch, (class, selector)) = (self.0.patch, methods[0]);
        let Some(Applied { contents, loading: Some(loading), .. }) =
            applied.get_mut(&patch).filter(|applied| applied.version == self.0)
        else {
            return Err(MethodError::BundleGone { class, selector, bundle: patch.as_str() });
        };

        let mut transaction = Transaction::new(&mut runtime);
        for method in methods.into_iter().filter(|it| loading.with_leftovers.contains(it)) {
            transaction.remake(&loading.contents, method, order);
        }
        let made = choose(transaction.runtime()).and_then(|actions| {
            for (&method, action) in methods.iter().zip(&actions) {
                transaction.make(patch, method, action, order)?;
            }
            let edits = methods.into_iter().zip(&actions);
            match transaction.rivals(patch, edits, &constraints).pop() {
                Some(rivalry) => Err(rivalry),
                None => Ok(actions),
            }
        });
        let actions = match made {
            Ok(actions) => actions,
            Err(error) => {
                transaction.roll_back();
                return Err(error);
            }
        };
        transaction.commit();

        let mut ids = methods.map(|method| EditId { bundle: self.0, method, number: 0 });
        for (id, action) in ids.iter_mut().zip(actions) {
            id.number = loading.contents.edit(id.method, action);
            loading.with_leftovers.remove(&id.method);
            runtime.retire(contents.copy_edits(&loading.contents, id.method));
        }
        Ok(ids)
    }

    /// Adds what `parts` has beside methods.
    ///
    /// # Errors
    /// If the name of one of its classes is taken.
    pub(crate) fn add_parts(self, parts: &Contents) -> Result<(), ClassError> {
        let mut runtime = runtime::lock();
        let mut registry = registry::lock();
        let Some(Applied { contents, loading: Some(loading), .. }) = registry.get_mut(self.0)
        else {
            return Ok(());
        };
        if let Some(class) = parts.classes.iter().find(|it| loading.contents.classes.contains(it)) {
            return Err(ClassError::NameTaken(class.name().to_owned()));
        }
        registry::class_problems(contents, parts).next().map_or(Ok(()), Err)?;
        runtime.add_class_parts(parts);
        contents.copy_parts(parts);
        loading.contents.copy_parts(parts);
        Ok(())
    }

    /// Adds the protocols or initializers that `list` lists.
    pub(crate) fn add_to_class(self, list: impl FnOnce(&mut Contents)) {
        let mut parts = Contents::new(self.0.patch);
        list(&mut parts);
        self.add_parts(&parts).expect("only a class can be refused");
    }

    /// Keeps `value` until the bundle's patch is replaced or removed.
    pub(crate) fn hold(self, value: impl Send + 'static) {
        let value = Arc::new(Mutex::new(value));
        if let Some(applied) = registry::lock().get_mut(self.0) {
            applied.held.push(value.clone());
        }
    }

    /// Applies a patch that goes with the bundle.
    pub(super) fn apply(self, contents: Contents) -> Result<Version, Vec<PatchProblem>> {
        let mut runtime = runtime::lock();
        let mut registry = registry::lock();
        let displaced = registry.applied.get(&contents.name).cloned();
        let version = registry.apply(&mut runtime, contents)?;
        match registry.get_mut(self.0).and_then(|applied| applied.loading.as_mut()) {
            Some(loading) => loading.displaced.extend(displaced),
            None => runtime.retire(displaced),
        }
        drop((registry, runtime));
        self.hold(super::AppliedPatch(version));
        Ok(version)
    }
}

impl EditId {
    /// Undoes the edit, unless its bundle has been replaced or removed.
    pub(crate) fn undo(self) {
        let mut runtime = runtime::lock();
        let mut registry = registry::lock();
        if !registry.is_applied(self.bundle) {
            return;
        }
        let Registry { applied, order, .. } = &mut *registry;
        let Some(Applied { contents, loading, .. }) = applied.get_mut(&self.bundle.patch) else {
            return;
        };
        runtime.retire(contents.remove_edit(self.method, self.number));
        if let Some(loading) = loading {
            runtime.retire(loading.contents.remove_edit(self.method, self.number));
        }
        let mut transaction = Transaction::new(&mut runtime);
        transaction.remake(contents, self.method, order);
        transaction.commit();
    }
}

impl Runtime {
    /// The body that `class` itself has for `selector`, as patches leave it.
    fn own_body(&self, class: Class, selector: Sel) -> Option<Imp> {
        self[class].methods.get(&selector)?.linked_body(class, selector)
    }
}

#[cfg(feature = "bundles")]
impl Registry {
    /// Applies what a bundle has `declared` in the place of its earlier build, whose leftovers stay.
    pub(crate) fn begin_loading(
        &mut self,
        runtime: &mut Locked,
        declared: Contents,
    ) -> Result<Version, Vec<PatchProblem>> {
        let mut contents = declared.clone();
        let mut leftovers = Vec::new();
        if let Some(old) = self.applied.get(&declared.name).map(|old| &old.contents) {
            contents.copy_parts(old);
            leftovers.extend(old.installed_edits().map(|(method, edit)| (method, edit.clone())));
        }
        let outcome = self.apply(runtime, contents);

        if let Ok(version) = outcome
            && let Some(applied) = self.applied.get_mut(&version.patch)
        {
            let mut with_leftovers = HashSet::default();
            let mut transaction = Transaction::new(runtime);
            // One that does not fit the new build goes now.
            for (method, edit) in &leftovers {
                if transaction.make(version.patch, *method, &edit.action, &self.order).is_ok() {
                    applied.contents.edit(*method, edit.action.clone());
                    with_leftovers.insert(*method);
                }
            }
            transaction.commit();
            let loading = Loading { contents: declared, with_leftovers, displaced: Vec::new() };
            applied.loading = Some(loading);
        }
        runtime.retire(leftovers);
        outcome
    }

    /// Takes away the leftovers of a bundle whose loads have run.
    pub(crate) fn finish_loading(
        &mut self,
        runtime: &mut Locked,
        bundle: Version,
    ) -> Result<(), Vec<PatchProblem>> {
        let Some(Applied { loading: Some(loading), held, .. }) = self.get_mut(bundle) else {
            return Ok(());
        };
        let contents = loading.contents.clone();
        let finished = Applied { contents, version: bundle, loading: None, held: held.clone() };
        self.put(runtime, finished)
    }

    /// Puts back the patches that the loads of `bundle` have replaced.
    pub(crate) fn restore_displaced(&mut self, runtime: &mut Locked, bundle: Version) {
        let loading = self.get_mut(bundle).and_then(|applied| applied.loading.as_mut());
        let displaced = loading.map(|loading| loading.displaced.split_off(0));
        for patch in displaced.into_iter().flatten().rev() {
            // If it no longer fits, its successor goes with the bundle all the same.
            _ = self.put(runtime, patch);
        }
    }
}
