//! The patches that are applied, and the one step that puts one version of a patch in the place of
//! another.
//!
//! The registry's lock is taken after the runtime lock.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use foldhash::{HashMap, HashSet};
use parking_lot::{Mutex, MutexGuard};

use super::classes;
use super::contents::Contents;
use super::error::PatchProblem;
use super::loading::Loading;
use super::order::{Constraints, Order};
use super::transaction::Transaction;
use crate::class::Class;
use crate::class::error::ClassError;
use crate::class::lookup;
use crate::class::patched::{PatchName, Version};
use crate::class::runtime::Locked;

#[derive(Default)]
pub(crate) struct Registry {
    pub(crate) applied: BTreeMap<PatchName, Applied>,
    /// The applied patches that have an `after` or a `before`.
    stating_an_order: BTreeSet<PatchName>,
    pub(super) order: Order,
    /// How many times a patch has been applied.
    versions: u64,
}

#[derive(Clone)]
pub(crate) struct Applied {
    pub(crate) contents: Contents,
    pub(crate) version: Version,
    pub(super) loading: Option<Loading>,
    /// Guards that end with the patch. Dropping one is user code.
    pub(super) held: Vec<Arc<dyn Send + Sync>>,
}

pub(crate) fn lock() -> MutexGuard<'static, Registry> {
    static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);
    REGISTRY.lock()
}

impl Registry {
    pub(crate) fn version_of(&self, name: &str) -> Option<Version> {
        Some(self.applied.get(name)?.version)
    }

    pub(crate) fn is_applied(&self, version: Version) -> bool {
        self.version_of(version.patch.as_str()) == Some(version)
    }

    pub(super) fn get_mut(&mut self, version: Version) -> Option<&mut Applied> {
        self.applied.get_mut(&version.patch).filter(|applied| applied.version == version)
    }

    /// Applies `contents` in the place of any patch with its name.
    pub(crate) fn apply(
        &mut self,
        runtime: &mut Locked,
        contents: Contents,
    ) -> Result<Version, Vec<PatchProblem>> {
        self.versions += 1;
        let version = Version { patch: contents.name, number: self.versions };
        let applied = Applied { contents, version, loading: None, held: Vec::new() };
        self.put(runtime, applied).map(|()| version)
    }

    /// As [`apply`](Self::apply), for a patch that has its version already.
    pub(crate) fn put(
        &mut self,
        runtime: &mut Locked,
        new: Applied,
    ) -> Result<(), Vec<PatchProblem>> {
        let name = new.version.patch;
        let old = self.set(name, Some(new));
        let outcome = self.switch_from(runtime, name, old.as_ref());
        let unwanted = if outcome.is_ok() { old } else { self.set(name, old) };
        runtime.retire(unwanted);
        outcome
    }

    /// Removes the patch, if that version is the one that is applied.
    pub(crate) fn remove(&mut self, runtime: &mut Locked, version: Version) {
        if self.is_applied(version) {
            let old = self.set(version.patch, None);
            let outcome = self.switch_from(runtime, version.patch, old.as_ref());
            runtime.retire(old);
            assert!(outcome.is_ok(), "removing a patch adds nothing that could fail to fit");
        }
    }

    /// Records what is applied under `name`, and returns what was.
    fn set(&mut self, name: PatchName, new: Option<Applied>) -> Option<Applied> {
        if new.as_ref().is_some_and(|new| new.contents.states_an_order()) {
            self.stating_an_order.insert(name);
        } else {
            self.stating_an_order.remove(&name);
        }
        match new {
            Some(new) => self.applied.insert(name, new),
            None => self.applied.remove(&name),
        }
    }

    /// Brings the classes in line with the record of `name`, which was `old`. After an error they are
    /// as they were.
    fn switch_from(
        &mut self,
        runtime: &mut Locked,
        name: PatchName,
        old: Option<&Applied>,
    ) -> Result<(), Vec<PatchProblem>> {
        let nothing = Contents::new(name);
        let old = old.map_or(&nothing, |old| &old.contents);
        let new = self.applied.get(&name).map_or(&nothing, |new| &new.contents);

        let mut problems = Vec::new();
        let constraints = self.constraints();
        let order = constraints.order().unwrap_or_else(|| {
            problems.push(cycle_through(name, &constraints));
            Order::default()
        });
        problems.extend(class_problems(old, new).map(PatchProblem::Class));

        let mut transaction = Transaction::new(runtime);
        for &method in old.edits.keys() {
            transaction.withdraw(name, method);
        }
        problems.extend(transaction.make_all(name, new.all_edits(), &order));
        let actions = new.listed_edits().map(|(method, edit)| (method, &edit.action));
        let rivals = transaction.rivals(name, actions, &constraints);
        problems.extend(rivals.into_iter().map(PatchProblem::Method));
        if !problems.is_empty() {
            transaction.roll_back();
            return Err(problems);
        }
        let moved = order.differences(&self.order).filter_map(|patch| self.applied.get(&patch));
        for &method in moved.flat_map(|moved| moved.contents.edits.keys()) {
            transaction.reorder(method, &order);
        }
        transaction.commit();

        // Last, so that whoever finds a new class or conformance finds its methods too.
        runtime.add_class_parts(new);
        runtime.remove_class_parts(old, new);
        self.order = order;
        Ok(())
    }

    /// A name that no applied patch has is ignored.
    pub(super) fn constraints(&self) -> Constraints {
        let applied = |name: &String| Some(self.applied.get(name.as_str())?.contents.name);
        let mut constraints = Constraints::default();
        for &patch in &self.stating_an_order {
            let contents = &self.applied[&patch].contents;
            for earlier in contents.after.iter().filter_map(applied) {
                constraints.add(earlier, patch);
            }
            for later in contents.before.iter().filter_map(applied) {
                constraints.add(patch, later);
            }
        }
        constraints
    }
}

/// There was no cycle before `patch` came, so every cycle goes through it.
fn cycle_through(patch: PatchName, constraints: &Constraints) -> PatchProblem {
    let (before, after) = (constraints.all_before(patch), constraints.all_after(patch));
    let mut patches: Vec<_> = before.intersection(&after).map(|it| it.as_str()).collect();
    patches.sort_unstable();
    PatchProblem::Cycle { patches }
}

/// What keeps the classes of `new` from taking their names.
pub(super) fn class_problems<'a>(
    old: &Contents,
    new: &'a Contents,
) -> impl Iterator<Item = ClassError> + use<'a> {
    let old: HashMap<_, _> = old.classes.iter().map(|&it| (it.name(), it)).collect();
    new.classes.iter().filter_map(move |&class| name_problem(class, old.get(class.name()).copied()))
}

/// What keeps `class` from taking its name. `earlier` is the class that its patch has by that name.
fn name_problem(class: Class, earlier: Option<Class>) -> Option<ClassError> {
    match earlier {
        Some(earlier) if earlier == class => None,
        Some(earlier) => Some(ClassError::OtherSuperclass(earlier)),
        None => lookup::is_taken(class.name()).then(|| ClassError::NameTaken(class.name().into())),
    }
}

impl Locked {
    /// Adds what `contents` has beside methods.
    pub(super) fn add_class_parts(&mut self, contents: &Contents) {
        for (class, initializer) in &contents.initializers {
            self[*class].patch_initializers.push((contents.name, initializer.clone()));
        }
        for &(class, protocol) in &contents.protocols {
            class.adopt_for_patch(protocol);
        }
        let mut fields: HashMap<_, Vec<_>> = HashMap::default();
        for &(class, field) in &contents.fields {
            fields.entry(class).or_default().push(field);
        }
        for &class in &contents.classes {
            self[class].patch_fields = fields.get(&class).map_or(&[], |it| classes::field_list(it));
            self.show(class);
        }
    }

    /// Undoes [`add_class_parts`](Self::add_class_parts) for `old`, after it was done for `new`.
    fn remove_class_parts(&mut self, old: &Contents, new: &Contents) {
        for &(class, _) in &old.initializers {
            // `old` has the initializer too, so this drops no closure.
            let initializers = &mut self[class].patch_initializers;
            if let Some(oldest) = initializers.iter().position(|&(patch, _)| patch == old.name) {
                initializers.remove(oldest);
            }
        }
        for &(class, protocol) in &old.protocols {
            class.give_up_for_patch(protocol);
        }
        let kept: HashSet<_> = new.classes.iter().collect();
        for &class in old.classes.iter().filter(|class| !kept.contains(class)) {
            self[class].patch_fields = &[];
            self.hide(class);
        }
    }
}
