//! Finding classes, protocols and selectors by name. All that was compiled counts, so these start
//! the runtime if nothing has yet.

use super::startup::{self, attach_linked};
use crate::class::error::ClassError;
use crate::class::protocol::Protocol;
use crate::class::{Class, runtime};
use crate::types::selector::Sel;

impl Class {
    /// The class with this name, or with this [path](Self::path). This is no message, so it does
    /// not run `#[initialize]`. A name that does not exist is not kept in memory.
    ///
    /// # Errors
    /// If no class has the name, if several do, or if [start-up](crate::load()) found errors.
    #[doc(alias("objc_getClass", "objc_lookUpClass", "NSClassFromString"))]
    #[inline]
    pub fn named(name: &str) -> Result<Self, ClassError> {
        startup::start()?;
        Self::find(name)
    }

    /// Every class, metaclasses aside, each after its superclass.
    ///
    /// # Panics
    /// If [start-up](crate::load()) found errors.
    #[doc(alias = "objc_copyClassList")]
    #[track_caller]
    pub fn all() -> Vec<Self> {
        startup::start_or_panic();
        runtime::lock().classes().collect()
    }
}

impl Protocol {
    /// The protocol with this name, if exactly one has it.
    ///
    /// # Panics
    /// If [start-up](crate::load()) found errors.
    #[doc(alias("objc_getProtocol", "NSProtocolFromString"))]
    #[track_caller]
    pub fn named(name: &str) -> Option<Self> {
        let mut named = Self::all().into_iter().filter(|protocol| protocol.name() == name);
        named.next().filter(|_| named.next().is_none())
    }

    /// Every protocol.
    ///
    /// # Panics
    /// If [start-up](crate::load()) found errors.
    #[doc(alias = "objc_copyProtocolList")]
    #[track_caller]
    pub fn all() -> Vec<Self> {
        startup::start_or_panic();
        runtime::lock().protocols.clone()
    }
}

impl Sel {
    /// The selector with this name, if a method has it or it has been used. Interns nothing.
    #[doc(alias = "sel_lookUpByName")]
    #[inline]
    pub fn lookup(name: &str) -> Option<Self> {
        known(|| Self::find(name))
    }

    /// As [`lookup`](Self::lookup), for the setter of a key: `set_health:` for `health`.
    #[inline]
    pub fn lookup_setter(key: &str) -> Option<Self> {
        known(|| Self::find_setter(key))
    }

    /// The known selectors with arguments whose first keyword is `keyword`, by name. For `fetch`
    /// these may be `fetch:` and `fetch:times:`. Interns nothing.
    pub fn with_keyword(keyword: &str) -> Vec<Self> {
        _ = attach_linked();
        let mut selectors = Self::find_by_keyword(keyword);
        selectors.sort_unstable();
        selectors
    }
}

#[inline]
fn known(find: impl Fn() -> Option<Sel>) -> Option<Sel> {
    find().or_else(|| after_attaching(&find))
}

#[cold]
fn after_attaching(find: &dyn Fn() -> Option<Sel>) -> Option<Sel> {
    _ = attach_linked();
    find()
}
