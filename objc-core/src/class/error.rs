//! Errors from start-up, and from finding, making and initializing classes.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::refusal::MethodError;
use super::{Class, lookup, runtime};
use crate::limits::MAX_DEPTH;
use crate::object::header::{DETACHED_ADVICE, WRONG_THREAD_ADVICE};
use crate::types::nearest;

/// Everything that went wrong at [start-up](crate::load()), with source locations.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
pub struct LoadError(Arc<Report>);

#[derive(PartialEq, Eq)]
struct Report {
    heading: &'static str,
    problems: Vec<String>,
}

impl LoadError {
    /// `Ok` if there are no problems.
    pub(crate) fn from_problems(problems: Vec<String>) -> Result<(), Self> {
        Self::check("objc-core could not load every class", problems)
    }

    /// `Ok` if no `#[load]` function panicked.
    pub(crate) fn from_panics(panics: Vec<String>) -> Result<(), Self> {
        Self::check("not every `#[load]` function finished", panics)
    }

    fn check(heading: &'static str, problems: Vec<String>) -> Result<(), Self> {
        if problems.is_empty() { Ok(()) } else { Err(Self(Arc::new(Report { heading, problems }))) }
    }

    /// One message for each problem.
    pub fn problems(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.problems.iter().map(String::as_str)
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:", self.0.heading)?;
        self.problems().try_for_each(|problem| write!(f, "\n  - {problem}"))
    }
}

/// A class could not be found, made or used.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ClassError {
    /// Start-up found errors, so no class can be used.
    #[error(transparent)]
    Load(#[from] LoadError),

    /// No class has the name.
    #[error("no class is named {name:?}{}", name.advice())]
    NotFound {
        /// The name that was asked for.
        name: UnknownName,
    },

    /// Several classes have the name.
    #[error("more than one class is named {name:?}; use one of these paths: {}", paths.join(", "))]
    Ambiguous {
        /// The name that was asked for.
        name: String,
        /// The [path](Class::path) of each.
        paths: Vec<&'static str>,
    },

    /// The type is a class that start-up never saw.
    #[error(
        "the class `{0}` is not attached; a library that is opened later must be a `Bundle`, and if \
         the runtime was used before `main`, call `objc_core::load()` at the top of `main`"
    )]
    NotAttached(&'static str),

    /// The class, or a superclass, panicked while it was being initialized.
    #[error(
        "`{class}` and its subclasses cannot be used, because its `#[initialize]` panicked: {message}"
    )]
    InitializePanicked {
        /// The class that was being initialized.
        class: Class,
        /// What the panic said.
        message: Arc<str>,
    },

    /// [`Class::instantiate`] needs a value to start from.
    #[error(
        "`{0}` cannot be instantiated by class; derive `Default` for it, or use `instantiate_with`"
    )]
    NotDefault(Class),

    /// A metaclass has one instance and no subclass but the metaclasses below it.
    #[error("the metaclass of `{0}` cannot be instantiated, subclassed or changed; use the class")]
    Metaclass(Class),

    /// The class's objects are values of another Rust type.
    #[error(
        "an object of `{class}` is a `{expected}` in memory, not a `{found}`; use a class built on `{found}`"
    )]
    Layout {
        /// The class that was asked for.
        class: Class,
        /// Its nearest compiled ancestor.
        expected: &'static str,
        /// The type of the value.
        found: &'static str,
    },

    /// The value is no live object.
    #[error("{DETACHED_ADVICE}")]
    Detached,

    /// The object is a local one of another thread.
    #[error("the object {WRONG_THREAD_ADVICE}")]
    WrongThread,

    /// A new class needs a name of its own.
    #[error("a class named {0:?} already exists; choose another name")]
    NameTaken(String),

    /// A patch defines one of its classes again, with another superclass.
    #[error(
        "`{0}` is already defined with another superclass, and its objects may be alive; remove the \
         patch first, or rename the class"
    )]
    OtherSuperclass(Class),

    /// A patch gives an ivar to a class that it does not define.
    #[error(
        "the patch `{patch}` does not define `{class}`, so it cannot give it an ivar; use an `AssociatedKey`"
    )]
    NotInPatch {
        /// The class.
        class: Class,
        /// The name of the patch.
        patch: &'static str,
    },

    /// A class's name must be usable as one.
    #[error("{0:?} cannot name a class; use a name that is not empty and has no spaces or quotes")]
    InvalidName(String),

    /// A new class has two ivars of one name.
    #[error("the class already has an ivar named {0:?}; choose another name")]
    DuplicateIvar(String),

    /// The hierarchy would be deeper than [`MAX_DEPTH`].
    #[error(
        "a subclass of `{0}` would be more than {MAX_DEPTH} classes deep; extend a class nearer the root"
    )]
    TooDeep(Class),

    /// A new class has a method that it cannot take.
    #[error(transparent)]
    Method(Box<MethodError>),
}

debug_as_display!(LoadError, ClassError);

/// A name that no class had. It dereferences to the text, and compares by that.
#[derive(Clone, Eq)]
pub struct UnknownName {
    text: String,
    /// How many classes there were. A suggestion comes from those, so that it never changes.
    class_count: usize,
}

impl UnknownName {
    fn advice(&self) -> String {
        let bare = self.text.rsplit("::").next().unwrap_or(self);
        let names: Vec<_> =
            runtime::lock().classes().take(self.class_count).map(Class::name).collect();
        match nearest(bare, names.into_iter()) {
            Some(nearest) => format!("; did you mean {nearest:?}?"),
            None => {
                "; if it is in a crate that is otherwise unused, add `use that_crate as _;`".into()
            }
        }
    }
}

impl From<&str> for UnknownName {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), class_count: lookup::class_count() }
    }
}

impl Deref for UnknownName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl AsRef<str> for UnknownName {
    fn as_ref(&self) -> &str {
        self
    }
}

impl<T: AsRef<str> + ?Sized> PartialEq<T> for UnknownName {
    fn eq(&self, other: &T) -> bool {
        self.text == other.as_ref()
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

impl fmt::Debug for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}
