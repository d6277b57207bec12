//! Finding classes and their parts, and what a name that is not found may have meant.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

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

/// A bare name or a path, and the first class to have it.
struct Name {
    text: &'static str,
    class: OnceLock<Class>,
    ambiguous: AtomicBool,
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

pub(super) fn register_names(class: Class) {
    CLASS_COUNT.fetch_add(1, Relaxed);
    for text in [class.name(), class.path()] {
        let name = NAMES.get_or_insert(text, || Name {
            text,
            class: OnceLock::new(),
            ambiguous: AtomicBool::new(false),
        });
        if *name.class.get_or_init(|| class) != class {
            name.ambiguous.store(true, Relaxed);
        }
    }
}

pub(crate) fn is_taken(name: &str) -> bool {
    NAMES.find(name).is_some()
}

impl Class {
    /// The registered class with this name or path.
    #[inline]
    pub(crate) fn find(name: &str) -> Result<Self, ClassError> {
        let unique = NAMES.find(name).filter(|found| !found.ambiguous.load(Relaxed));
        match unique.and_then(|found| found.class.get()) {
            Some(&class) => Ok(class),
            None => Err(Self::not_unique(name)),
        }
    }

    #[cold]
    fn not_unique(name: &str) -> ClassError {
        if !NAMES.find(name).is_some_and(|found| found.ambiguous.load(Relaxed)) {
            return ClassError::NotFound { name: name.into() };
        }
        let runtime = runtime::lock();
        let sharers =
            runtime.classes().filter(|class| [class.name(), class.path()].contains(&name));
        ClassError::Ambiguous { name: name.to_owned(), paths: sharers.map(Self::path).collect() }
    }

    /// The classes whose superclass this is, by name.
    pub fn subclasses(self) -> Vec<Self> {
        let mut subclasses = runtime::lock()[self].subclasses.clone();
        subclasses.retain(|subclass| subclass.is_metaclass() == self.is_metaclass());
        subclasses.sort_by_key(|subclass| (subclass.name(), subclass.path()));
        subclasses
    }

    /// The struct's visibility, documentation and location; `None` for a metaclass and for a class
    /// that was built at run time.
    pub fn about(self) -> Option<&'static About> {
        let compiled = self.0.compiled;
        (compiled.attached() == Some(self)).then_some(&compiled.parts.about)
    }

    /// The class's own fields, `base` aside, in the order declared. For a class that was built at
    /// run time, those from [`add_ivar`](crate::ClassBuilder::add_ivar).
    #[doc(alias = "class_copyIvarList")]
    pub fn fields(self) -> &'static [Field] {
        if self.about().is_some() {
            return self.0.compiled.parts.fields;
        }
        <&Object>::from(self).attachment(&ADDED_FIELDS).map_or(&[], Vec::as_slice)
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
