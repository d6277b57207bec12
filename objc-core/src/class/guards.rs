//! What lets a typed send inline its body.

use std::ptr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::descriptor::Declaration;

/// Some of the declarations whose own bodies an isa runs, so that a typed send needs one comparison
/// and no look-up. Each has one place, by its address, which the first to need it gets. Written
/// under the runtime lock.
// Addresses, because the optimiser takes two pointers to be unequal, and would move a hit out of line.
pub(crate) struct Guards([AtomicUsize; 32]);

impl Guards {
    pub(super) const fn new() -> Self {
        Self([const { AtomicUsize::new(0) }; _])
    }

    #[inline(always)]
    fn place(&self, declaration: &Declaration) -> &AtomicUsize {
        &self.0[address(declaration) / align_of::<Declaration>() % self.0.len()]
    }

    #[inline(always)]
    pub(crate) fn admit(&self, declaration: &Declaration) -> bool {
        self.place(declaration).load(Acquire) == address(declaration)
    }

    /// Notes whether the isa runs the declared body from now on.
    pub(crate) fn update(&self, declaration: &'static Declaration, runs_declared_body: bool) {
        let place = self.place(declaration);
        if runs_declared_body && place.load(Relaxed) == 0 {
            place.store(address(declaration), Release);
        } else if !runs_declared_body && self.admit(declaration) {
            place.store(0, Release);
        }
    }
}

#[inline(always)]
fn address(declaration: &Declaration) -> usize {
    ptr::from_ref(declaration).addr()
}
