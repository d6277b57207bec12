//! [`Spellings`]: what a name that was not found may have meant.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::runtime::{self, Runtime};
use super::{Class, cache};
use crate::types::nearest;
use crate::types::selector::Sel;

/// The selectors that a class had at one moment.
///
/// An error about a missing method keeps one, and searches it only when it is shown. So failing is
/// cheap, and the error's text does not change with the class.
#[derive(Clone)]
pub struct Spellings(Held);

#[derive(Clone)]
enum Held {
    /// A class keeps its first snapshot for good. Most classes never need another, and so their
    /// errors count no references.
    First(&'static Snapshot),
    Later(Arc<Snapshot>),
}

impl Deref for Held {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        match self {
            Self::First(snapshot) => snapshot,
            Self::Later(snapshot) => snapshot,
        }
    }
}

#[derive(PartialEq)]
pub(super) struct Snapshot {
    class: Class,
    /// The selector of each method, and whether that is public.
    methods: Vec<(Sel, bool)>,
    /// The selectors that are declared and have no body.
    bodiless: Vec<Sel>,
    /// The selectors of the class methods; for a metaclass, those of the instance methods.
    other_side: Vec<Sel>,
}

const MAX_RECENT: usize = 32;

thread_local! {
    /// The latest snapshots, newest first, which spare most failures the runtime lock.
    static RECENT: RefCell<VecDeque<Recent>> = const { RefCell::new(VecDeque::new()) };
}

struct Recent {
    spellings: Spellings,
    /// The count of changes before the snapshot was taken.
    changes: usize,
}

impl Class {
    /// The selectors of this class's instance methods, as they are now.
    pub fn spellings(self) -> Spellings {
        let changes = cache::change_count();
        let is_current = |it: &&Recent| it.spellings.0.class == self && it.changes == changes;
        let recent = RECENT.try_with(|recent| {
            recent.borrow().iter().find(is_current).map(|it| it.spellings.clone())
        });
        if let Ok(Some(known)) = recent {
            return known;
        }
        let spellings = Spellings::current(&mut runtime::lock(), self);
        _ = RECENT.try_with(|recent| {
            let mut recent = recent.borrow_mut();
            recent.truncate(MAX_RECENT - 1);
            recent.push_front(Recent { spellings: spellings.clone(), changes });
        });
        spellings
    }

    /// The selector of an instance method that `name` is most likely a slip for, if any is close.
    pub fn nearest_selector(self, name: &str) -> Option<Sel> {
        self.spellings().nearest(name)
    }

    fn other_side(self) -> Self {
        if self.is_metaclass() { self.instance_side() } else { self.metaclass() }
    }
}

impl Snapshot {
    fn take(runtime: &Runtime, class: Class) -> Self {
        let with_visibility = |selector| (selector, runtime.is_public(class, selector));
        let entries = class.ancestry().flat_map(|owner| &runtime[owner].methods);
        let bodiless = entries.filter(|(_, entry)| !entry.answers());
        Self {
            class,
            methods: runtime.selectors(class).map(with_visibility).collect(),
            bodiless: bodiless.map(|(&selector, _)| selector).collect(),
            other_side: runtime.selectors(class.other_side()).collect(),
        }
    }
}

impl Spellings {
    fn current(runtime: &mut Runtime, class: Class) -> Self {
        let snapshot = Snapshot::take(runtime, class);
        Self(match &mut runtime[class].first_snapshot {
            Some(first) if **first == snapshot => Held::First(first),
            Some(_) => Held::Later(Arc::new(snapshot)),
            none => Held::First(none.insert(Box::leak(Box::new(snapshot)))),
        })
    }

    /// The selectors that `class` and its superclasses were registered with, which never change. They
    /// serve an error that keeps nothing but its class.
    pub(super) fn as_registered(class: Class) -> Self {
        let runtime = runtime::lock();
        let selectors =
            |class: Class| class.ancestry().flat_map(|it| &runtime[it].first_selectors).copied();
        Self(Held::Later(Arc::new(Snapshot {
            class,
            methods: selectors(class).map(|selector| (selector, false)).collect(),
            bodiless: Vec::new(),
            other_side: selectors(class.other_side()).collect(),
        })))
    }

    /// The selector that `name` is most likely a slip for, if any is close.
    pub fn nearest(&self, name: &str) -> Option<Sel> {
        self.nearest_among(name, |_| true)
    }

    /// As [`nearest`](Self::nearest), among the methods that can be called by name.
    pub fn nearest_public(&self, name: &str) -> Option<Sel> {
        self.nearest_among(name, |is_public| is_public)
    }

    fn nearest_among(&self, name: &str, by_visibility: fn(bool) -> bool) -> Option<Sel> {
        let methods = self.0.methods.iter().filter(|&&(_, is_public)| by_visibility(is_public));
        let others = methods.map(|(selector, _)| selector.name()).filter(|&other| other != name);
        nearest(name, others).map(Sel::intern)
    }

    /// Why the class had no method for `selector`, or what its sender probably meant.
    pub(crate) fn advice_on(&self, selector: Sel) -> Option<String> {
        let Snapshot { class, methods, bodiless, other_side, .. } = &*self.0;
        if methods.iter().any(|&(known, _)| known == selector) {
            return None;
        }
        if bodiless.contains(&selector) {
            let advice =
                "it is declared, but has no body; add one with `add_method`, or from a resolver";
            return Some(advice.to_owned());
        }
        if other_side.contains(&selector) {
            let receiver = if class.is_metaclass() { "an instance" } else { "the class" };
            let method = class.other_side().label(selector);
            return Some(format!("{method} exists, so send it to {receiver}"));
        }
        self.nearest(selector.name()).map(|nearest| format!("did you mean `{nearest}`?"))
    }
}

impl fmt::Debug for Spellings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Spellings({})", self.0.class)
    }
}
