//! [`SlowEntry`]: what a table has cached for a typed selector that leads to no plain code.

use std::sync::OnceLock;

use crate::class::adapter::Adapter;
use crate::class::chain::Chain;
use crate::sync::hazard::{Protected, Retired};
use crate::sync::table::AtomicWord;
use crate::types::abi::Code;
use crate::types::selector::Sel;
use crate::types::signature::{Signature, TypedSel};

/// At most one of `chain`, `per_object` and `adapted_code` is set.
// Aligned to a cache line, so that changing one entry does not slow the readers of another.
#[repr(C, align(64))]
pub(crate) struct SlowEntry {
    pub(crate) selector: Sel,
    /// The method's chain, if it has interceptions or is a closure.
    pub(crate) chain: Protected<Chain>,
    /// The method's own typed selector, if the receiver's own interceptions come first.
    pub(crate) per_object: AtomicWord<&'static TypedSel>,
    /// The method, if it is plain code with the signature that `adapter` was planned for.
    pub(super) adapted_code: AtomicWord<Code>,
    /// The plan for the first method that this message met and needed one for.
    pub(crate) adapter: OnceLock<Adapter>,
    /// The latest method for which there was no plan.
    pub(super) refused_by: AtomicWord<&'static TypedSel>,
}

impl SlowEntry {
    pub(super) fn new(selector: Sel) -> Self {
        Self {
            selector,
            chain: Protected::new(),
            per_object: AtomicWord::new(),
            adapted_code: AtomicWord::new(),
            adapter: OnceLock::new(),
            refused_by: AtomicWord::new(),
        }
    }

    /// The plan for a method with the signature `declared`, if that is the one that is kept here.
    #[inline]
    pub(crate) fn adapter_for(&self, declared: &Signature) -> Option<&Adapter> {
        self.adapter.get().filter(|adapter| adapter.declared == declared)
    }

    /// Whether `method` is known not to take this message, even with a plan.
    #[inline]
    pub(crate) fn is_refused_by(&self, method: &'static TypedSel) -> bool {
        self.refused_by.get().is_some_and(|refused| refused.address() == method.address())
    }

    /// The method and the plan for it, if it is plain code that needs one.
    #[inline(always)]
    pub(crate) fn adapted_code(&self) -> Option<(&Adapter, Code)> {
        let code = self.adapted_code.get()?;
        Some((self.adapter.get()?, code))
    }

    pub(super) fn clear(&self, retired: &mut Retired) {
        self.chain.replace(None, retired);
        self.per_object.set(None);
        self.adapted_code.set(None);
    }
}
