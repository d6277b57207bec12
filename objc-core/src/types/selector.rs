//! Interned selectors.

use std::sync::OnceLock;
use std::{cmp, fmt, ptr};

use parking_lot::Mutex;

use super::signature::{Signature, TypedSel};
use crate::sync::list::List;
use crate::sync::names::{Named, Names};
use crate::sync::static_ref::Identity;

static SELECTORS: Names<Interned> = Names::new();

/// Held to add a selector, so that threads that race for a name leak one copy of it and no more.
static ADDING: Mutex<()> = Mutex::new(());

static KEYWORDS: Names<Keyword> = Names::new();

/// The selectors with arguments that start with one keyword.
struct Keyword {
    name: &'static str,
    selectors: Mutex<Vec<Sel>>,
}

impl Named for Keyword {
    fn name(&self) -> &'static str {
        self.name
    }
}

static SETTERS: Names<Setter> = Names::new();

/// The selector `set_key:`, filed under its key so that finding it builds no name.
struct Setter {
    key: &'static str,
    selector: Sel,
}

impl Named for Setter {
    #[inline]
    fn name(&self) -> &'static str {
        self.key
    }
}

struct Interned {
    name: &'static str,
    /// One typed selector for each signature that the selector has had at run time.
    typed: List<TypedSel>,
}

impl Named for Interned {
    #[inline]
    fn name(&self) -> &'static str {
        self.name
    }
}

/// The name of a message, such as `speak` or `fetch:times:`.
///
/// Selectors are interned, so they are one word and compare in one instruction. Case and colons
/// count. They carry no types: two classes may give one selector different signatures.
///
/// ```
/// use objc_core::prelude::*;
///
/// assert_eq!(sel!(fetch:times:), Sel::new("fetch:times:"));
/// assert_eq!(Sel::lookup("never_mentioned"), None);
/// ```
#[doc(alias = "SEL")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sel(Identity<Interned>);

impl Sel {
    /// The selector with this name, which stays in memory from now on.
    ///
    /// For names from outside the program, use [`Sel::lookup`].
    #[doc(alias("sel_registerName", "sel_getUid", "NSSelectorFromString"))]
    #[inline]
    pub fn new(name: &str) -> Self {
        Self::find(name).unwrap_or_else(|| Self::intern_copy(name))
    }

    #[inline]
    pub(crate) fn find(name: &str) -> Option<Self> {
        SELECTORS.find(name).map(|interned| Self(Identity::new(interned)))
    }

    pub(crate) fn intern(name: &'static str) -> Self {
        let _adding = ADDING.lock();
        Self::add(name)
    }

    #[cold]
    fn intern_copy(name: &str) -> Self {
        let _adding = ADDING.lock();
        Self::find(name).unwrap_or_else(|| Self::add(String::leak(name.to_owned())))
    }

    fn add(name: &'static str) -> Self {
        Self(Identity::new(SELECTORS.get_or_file(name, || {
            let interned = Box::leak(Box::new(Interned { name, typed: List::new() }));
            Self(Identity::new(interned)).index();
            interned
        })))
    }

    /// Files a new selector by its keyword and its key, before any thread can have it by name.
    fn index(self) {
        let Some((name, rest)) = self.name().split_once(':') else { return };
        let keyword =
            KEYWORDS.get_or_insert(name, || Keyword { name, selectors: Mutex::default() });
        keyword.selectors.lock().push(self);
        if let Some(key) = name.strip_prefix("set_").filter(|_| rest.is_empty()) {
            SETTERS.get_or_insert(key, || Setter { key, selector: self });
        }
    }

    /// The interned selectors with arguments whose first keyword is `keyword`.
    pub(crate) fn find_by_keyword(keyword: &str) -> Vec<Self> {
        KEYWORDS.find(keyword).map_or(Vec::new(), |it| it.selectors.lock().clone())
    }

    /// `set_key:`, if that is interned.
    #[inline]
    pub(crate) fn find_setter(key: &str) -> Option<Self> {
        SETTERS.find(key).map(|setter| setter.selector)
    }

    /// The selector's name.
    #[doc(alias("sel_getName", "NSStringFromSelector"))]
    #[inline]
    pub fn name(self) -> &'static str {
        self.0.name
    }

    #[inline(always)]
    pub(crate) fn address(self) -> usize {
        self.0.address()
    }

    /// This selector with `signature`.
    #[doc(hidden)]
    #[inline]
    pub fn typed(self, signature: &'static Signature) -> &'static TypedSel {
        let wanted = |typed: &TypedSel| ptr::eq(typed.signature, signature);
        match self.0.get().typed.iter().find(|typed| wanted(typed)) {
            Some(typed) => typed,
            None => self.0.get().typed.find_or_push(wanted, TypedSel::new(self.name(), signature)),
        }
    }
}

/// By name.
impl Ord for Sel {
    fn cmp(&self, other: &Self) -> cmp::Ordering {
        self.name().cmp(other.name())
    }
}

impl PartialOrd for Sel {
    fn partial_cmp(&self, other: &Self) -> Option<cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Sel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Sel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sel!({self})")
    }
}

/// What `sel!` expands to: a name that is interned on first use.
pub struct Literal {
    name: &'static str,
    selector: OnceLock<Sel>,
}

impl Literal {
    /// A selector that has not been interned yet.
    pub const fn new(name: &'static str) -> Self {
        Self { name, selector: OnceLock::new() }
    }

    /// The interned selector.
    #[inline]
    pub fn get(&self) -> Sel {
        *self.selector.get_or_init(|| Sel::intern(self.name))
    }
}
