//! Finding selectors by name. Those of compiled methods count as known, also before start-up.

use super::startup::attach_linked;
use crate::types::selector::Sel;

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
