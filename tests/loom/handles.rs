//! Weak upgrades and releases that race for the last strong handle.

use std::sync::Arc;

use crate::sync::counts::Counts;
use crate::threads::{Plain, check, spawn};

struct Object {
    counts: Counts,
    deallocations: Plain<u32>,
}

impl Object {
    fn new() -> Arc<Self> {
        Arc::new(Self { counts: Counts::new(), deallocations: Plain::default() })
    }

    /// Uses a strong handle, and drops it.
    fn use_and_release(&self) {
        assert_eq!(self.deallocations.get(), 0);
        if self.counts.release() {
            // A `dealloc` hook borrows the object once more.
            assert!(self.counts.begin_dying());
            self.deallocations.set(self.deallocations.get() + 1);
            assert!(self.counts.release());
        }
    }

    fn upgrade_and_use(&self) {
        if self.counts.try_retain() {
            self.use_and_release();
        }
    }
}

/// Races `other` against a release on this thread.
fn race(object: Arc<Object>, other: fn(&Object)) {
    let shared = Arc::clone(&object);
    let thread = spawn(move || other(&shared));
    object.use_and_release();
    thread.join().unwrap();
    assert_eq!(object.deallocations.get(), 1);
}

#[test]
fn an_upgrade_against_the_last_release_gets_a_live_object_or_none() {
    check(|| {
        let object = Object::new();
        object.counts.retain_weak();
        race(object, Object::upgrade_and_use);
    });
}

#[test]
fn the_last_of_two_releases_sees_the_others_use() {
    check(|| {
        let object = Object::new();
        object.counts.retain();
        race(object, Object::use_and_release);
    });
}

#[test]
fn a_release_does_not_overlook_a_weak_handle_that_has_just_been_made() {
    check(|| {
        let object = Object::new();
        object.counts.retain();
        race(object, |object| {
            object.counts.retain_weak();
            object.use_and_release();
            object.upgrade_and_use();
        });
    });
}

#[test]
fn the_memory_is_freed_once_and_after_every_use() {
    check(|| {
        let object = Object::new();
        object.counts.retain_weak();
        let free = |object: &Object| object.deallocations.set(object.deallocations.get() + 1);
        let shared = Arc::clone(&object);
        let other = spawn(move || {
            assert_eq!(shared.deallocations.get(), 0);
            if shared.counts.release_weak() {
                free(&shared);
            }
        });
        assert!(object.counts.release());
        if object.counts.release_value() {
            free(&object);
        }
        other.join().unwrap();
        assert_eq!(object.deallocations.get(), 1);
    });
}
