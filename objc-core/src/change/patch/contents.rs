//! [`Contents`]: all that one version of a patch changes.

use foldhash::HashMap;

use crate::class::Class;
use crate::class::descriptor::Field;
use crate::class::imp::Imp;
use crate::class::patched::{Effect, PatchName};
use crate::class::protocol::Protocol;
use crate::class::runtime::Initializer;
use crate::types::selector::Sel;

/// One class's own method for one selector.
pub(crate) type MethodKey = (Class, Sel);

#[derive(Clone)]
pub(crate) struct Contents {
    pub(crate) name: PatchName,
    pub(crate) after: Vec<String>,
    pub(crate) before: Vec<String>,
    /// Each method's edits, in the order in which they were listed.
    pub(super) edits: HashMap<MethodKey, Vec<Edit>>,
    /// How many edits have been listed.
    edit_count: usize,
    /// In a bundle's patch: how many of the edits come from its categories.
    #[cfg(feature = "bundles")]
    declared_edits: Option<usize>,
    pub(crate) protocols: Vec<(Class, Protocol)>,
    /// The classes that it defines at run time.
    pub(crate) classes: Vec<Class>,
    /// The ivars of those classes.
    pub(crate) fields: Vec<(Class, &'static Field)>,
    pub(crate) initializers: Vec<(Class, Initializer)>,
}

/// One change to one method.
#[derive(Clone)]
pub(super) struct Edit {
    /// Its position among all the patch's edits.
    pub(super) number: usize,
    pub(super) action: Action,
}

#[derive(Clone)]
pub(crate) enum Action {
    /// Gives the class a body of its own.
    Add(Imp),
    Layer(Effect),
}

impl Contents {
    pub(crate) fn new(name: PatchName) -> Self {
        Self {
            name,
            after: Vec::new(),
            before: Vec::new(),
            edits: HashMap::default(),
            edit_count: 0,
            #[cfg(feature = "bundles")]
            declared_edits: None,
            protocols: Vec::new(),
            classes: Vec::new(),
            fields: Vec::new(),
            initializers: Vec::new(),
        }
    }

    /// Lists one more edit, and returns its number.
    pub(crate) fn edit(&mut self, method: MethodKey, action: Action) -> usize {
        self.edit_count += 1;
        self.edits.entry(method).or_default().push(Edit { number: self.edit_count, action });
        self.edit_count
    }

    pub(super) fn remove_edit(&mut self, method: MethodKey, number: usize) -> Option<Edit> {
        self.edits.get_mut(&method)?.extract_if(.., |edit| edit.number == number).next()
    }

    /// Takes over the edits that `other` has for `method`, and returns those that this had.
    pub(super) fn copy_edits(&mut self, other: &Self, method: MethodKey) -> Option<Vec<Edit>> {
        self.edits.insert(method, other.edits.get(&method).cloned().unwrap_or_default())
    }

    /// Adds what `other` has beside methods.
    pub(super) fn copy_parts(&mut self, other: &Self) {
        self.protocols.extend_from_slice(&other.protocols);
        self.classes.extend_from_slice(&other.classes);
        self.fields.extend_from_slice(&other.fields);
        self.initializers.extend_from_slice(&other.initializers);
    }

    /// Makes this a bundle's patch. Any further edits are those of its loads.
    #[cfg(feature = "bundles")]
    pub(crate) fn end_declared_edits(&mut self) {
        self.declared_edits = Some(self.edit_count);
    }

    #[cfg(feature = "bundles")]
    pub(crate) fn is_bundle(&self) -> bool {
        self.declared_edits.is_some()
    }

    /// The edits that a bundle's loads have made, in order.
    #[cfg(feature = "bundles")]
    pub(super) fn installed_edits(&self) -> impl Iterator<Item = (MethodKey, &Edit)> {
        let declared = self.declared_edits.unwrap_or(usize::MAX);
        self.listed_edits().filter(move |(_, edit)| edit.number > declared)
    }

    /// In the order in which they were listed.
    pub(super) fn listed_edits(&self) -> impl Iterator<Item = (MethodKey, &Edit)> {
        let mut edits: Vec<_> = self.all_edits().collect();
        edits.sort_unstable_by_key(|(_, edit)| edit.number);
        edits.into_iter()
    }

    pub(super) fn all_edits(&self) -> impl Iterator<Item = (MethodKey, &Edit)> {
        self.edits.iter().flat_map(|(&method, edits)| edits.iter().map(move |edit| (method, edit)))
    }

    pub(super) fn states_an_order(&self) -> bool {
        !self.after.is_empty() || !self.before.is_empty()
    }
}

impl Edit {
    pub(super) fn is_interception(&self) -> bool {
        matches!(self.action, Action::Layer(Effect::Intercept(_) | Effect::Wrap(..)))
    }
}

impl Action {
    pub(super) fn decides_body(&self) -> bool {
        matches!(self, Self::Layer(effect) if effect.decides_body())
    }
}
