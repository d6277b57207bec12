//! Finding classes and their parts, and what a name that is not found may have meant.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::descriptor::{Category, Field};
use super::error::ClassError;
use super::{Class, runtime};
use crate::object::attachment::AttachmentKey;
use crate::object::header::Object;
use crate::sync::names::{Named, Names};
use crate::types::source::About;

static NAMES: Names<Name> = Names::new();

/// On a class that was built at run time: its ivars.
pub(crate) static ADDED_FIELDS: AttachmentKey<Vec<Field>> = AttachmentKey::new();

/// A bare name or a path.
struct Name {
    text: &'static str,
    /// The first class that ever had it.
    first: Class,
    /// Whether `classes` is just `first`, which spares a look-up the lock.
    is_first_alone: AtomicBool,
    /// Those that have it now.
    classes: Mutex<SmallVec<Class, 1>>,
}

impl Name {
    fn change(&self, change: impl FnOnce(&mut SmallVec<Class, 1>)) {
        let mut classes = self.classes.lock();
        change(&mut classes);
        let is_first_alone = **classes == [self.first];
        self.is_first_alone.store(is_first_alone, Release);
    }
}

impl Named for Name {
    #[inline]
    fn name(&self) -> &'static str {
        self.text
    }
}

/// How many classes are registered. Each comes after those that were registered before it.
static CLASS_COUNT: AtomicUsize = AtomicUsize::new(0);

pub(super) fn class_count() -> usize {
    CLASS_COUNT.load(Relaxed)
}

pub(super) fn count_class() {
    CLASS_COUNT.fetch_add(1, Relaxed);
}

pub(super) fn register_names(class: Class) {
    for text in [class.name(), class.path()] {
        let name = NAMES.get_or_insert(text, || Name {
            text,
            first: class,
            is_first_alone: AtomicBool::new(false),
            classes: Mutex::default(),
        });
        name.change(|classes| {
            if !classes.contains(&class) {
                classes.push(class);
            }
        });
    }
}

pub(super) fn release_names(class: Class) {
    for name in [class.name(), class.path()].into_iter().filter_map(|text| NAMES.find(text)) {
        name.change(|classes| classes.retain(|other| *other != class));
    }
}

pub(crate) fn is_taken(name: &str) -> bool {
    NAMES.find(name).is_some_and(|name| !name.classes.lock().is_empty())
}

impl Class {
    /// The registered class with this name or path.
    #[inline]
    pub(crate) fn find(name: &str) -> Result<Self, ClassError> {
        match NAMES.find(name) {
            Some(found) if found.is_first_alone.load(Acquire) => Ok(found.first),
            found => Self::only_one_of(name, found),
        }
    }

    #[cold]
    fn only_one_of(name: &str, found: Option<&Name>) -> Result<Self, ClassError> {
        let classes = found.map(|found| found.classes.lock().clone()).unwrap_or_default();
        match *classes {
            [] => Err(ClassError::NotFound { name: name.into() }),
            [class] => Ok(class),
            _ => {
                let paths = classes.into_iter().map(Self::path).collect();
                Err(ClassError::Ambiguous { name: name.to_owned(), paths })
            }
        }
    }

    /// The classes whose superclass this is, by name.
    pub fn subclasses(self) -> Vec<Self> {
        let runtime = runtime::lock();
        let mut subclasses = runtime[self].subclasses.clone();
        subclasses.retain(|subclass| !runtime[subclass.instance_side()].is_hidden);
        subclasses.retain(|subclass| subclass.is_metaclass() == self.is_metaclass());
        subclasses.sort_by_key(|subclass| (subclass.name(), subclass.path()));
        subclasses
    }

    /// The struct's visibility, documentation and location; `None` for a metaclass and for a class
    /// that was built at run time.
    pub fn about(self) -> Option<&'static About> {
        let compiled = self.0.compiled;
        (compiled.registered() == Some(self)).then_some(&compiled.parts.about)
    }

    /// The class's own fields, `base` aside, in the order declared. For a class that was built at
    /// run time, those from [`add_ivar`](crate::ClassBuilder::add_ivar).
    #[doc(alias = "class_copyIvarList")]
    pub fn fields(self) -> &'static [Field] {
        if self.about().is_some() {
            return self.0.compiled.parts.fields;
        }
        match <&Object>::from(self).attachment(&ADDED_FIELDS) {
            Some(fields) => fields,
            None => runtime::lock()[self].patch_fields,
        }
    }

    /// The field with this name, here or in a superclass.
    #[doc(alias = "class_getInstanceVariable")]
    pub fn field(self, name: &str) -> Option<&'static Field> {
        self.ancestry().flat_map(Self::fields).find(|field| field.about().name == name)
    }

    /// The categories on this very class, in the order attached.
    pub fn categories(self) -> Vec<&'static Category> {
        runtime::lock()[self.instance_side()].categories.clone()
    }
}
