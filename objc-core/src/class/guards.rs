//! What lets a typed send inline its body.

use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::descriptor::Declaration;

/// Some of the declarations whose own bodies an isa runs, so that a typed send needs one comparison
/// and no look-up. Each has one place, by its address, which the first to need it gets. Written
/// under the runtime lock.
pub(crate) struct Guards([AtomicPtr<Declaration>; 32]);

impl Guards {
    pub(super) const fn new() -> Self {
        Self([const { AtomicPtr::new(ptr::null_mut()) }; _])
    }

    #[inline(always)]
    fn place(&self, declaration: &Declaration) -> &AtomicPtr<Declaration> {
        &self.0[ptr::from_ref(declaration).addr() / align_of::<Declaration>() % self.0.len()]
    }

    #[inline(always)]
    pub(crate) fn admit(&self, declaration: &Declaration) -> bool {
        self.place(declaration).load(Acquire).cast_const() == declaration
    }

    /// Notes whether the isa runs the declared body from now on.
    pub(crate) fn update(&self, declaration: &'static Declaration, runs_declared_body: bool) {
        let place = self.place(declaration);
        if runs_declared_body && place.load(Relaxed).is_null() {
            place.store(ptr::from_ref(declaration).cast_mut(), Release);
        } else if !runs_declared_body && self.admit(declaration) {
            place.store(ptr::null_mut(), Release);
        }
    }
}
