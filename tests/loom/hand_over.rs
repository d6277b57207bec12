//! A local object whose last handle may go on another thread.

use std::sync::Arc;

use crate::sync::counts::Counts;
use crate::sync::local_counts::LocalCounts;
use crate::sync::mailbox::{self, ThreadToken};
use crate::threads::{Plain, check, spawn};

/// All but the plain counts, which stay with the owner.
struct Object {
    owner: ThreadToken,
    counts: Counts,
    deallocations: Plain<u32>,
}

impl Object {
    /// An object of this thread with one atomic handle, and its plain counts.
    fn new() -> (Arc<Self>, LocalCounts) {
        let (owner, local) = (ThreadToken::current(), LocalCounts::new());
        let object = Self { owner, counts: Counts::new(), deallocations: Plain::default() };
        local.make_atomic(&object.counts);
        (Arc::new(object), local)
    }

    /// Uses an atomic handle, or the share, and drops it as the runtime does.
    fn use_and_release(self: Arc<Self>) {
        assert_eq!(self.deallocations.get(), 0);
        if !self.counts.release() {
            return;
        }
        if self.owner.is_current() {
            self.counts.clear_strong();
            self.deallocate();
        } else if self.counts.confirm_release() {
            self.owner.hand_over(Box::new(move || self.deallocate()));
        }
    }

    fn deallocate(&self) {
        assert!(self.owner.is_current());
        self.deallocations.set(self.deallocations.get() + 1);
    }
}

#[test]
fn local_upgrades_against_the_last_release_elsewhere_get_a_live_object_or_none() {
    check(|| {
        let (object, local) = Object::new();
        local.retain_weak();
        let stray = Arc::clone(&object);
        let other = spawn(move || stray.use_and_release());
        for _ in 0..2 {
            if local.try_retain(&object.counts) {
                mailbox::poll();
                assert!(local.release());
                Arc::clone(&object).use_and_release();
            }
        }
        other.join().unwrap();
        mailbox::poll();
        assert_eq!(object.deallocations.get(), 1);
        assert!(!local.try_retain(&object.counts));
    });
}

#[test]
fn a_hand_over_to_a_thread_that_is_ending_is_run_there_or_refused() {
    check(|| {
        let owner = spawn(|| {
            let (object, _) = Object::new();
            let stray = Arc::clone(&object);
            (object, spawn(move || stray.use_and_release()))
        });
        let (object, other) = owner.join().unwrap();
        other.join().unwrap();
        assert!(object.deallocations.get() <= 1);
        assert_eq!(Arc::strong_count(&object), 1, "the job is in no mailbox");
    });
}
