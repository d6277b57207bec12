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
            protocols: Vec::new(),
            classes: Vec::new(),
            fields: Vec::new(),
            initializers: Vec::new(),
        }
    }

    /// Lists one more edit.
    pub(crate) fn edit(&mut self, method: MethodKey, action: Action) {
        let edit = self.number(action);
        self.edits.entry(method).or_default().push(edit);
    }

    /// Makes an edit that comes after all others so far.
    pub(super) fn number(&mut self, action: Action) -> Edit {
        self.edit_count += 1;
        Edit { number: self.edit_count, action }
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
        matches!(self.action, Action::Layer(Effect::Intercept(_)))
    }

    pub(super) fn is_replacement(&self) -> bool {
        matches!(self.action, Action::Layer(Effect::Replace(_)))
    }
}
