//! Threads send while a patch is replaced over and over.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use objc_core::Patch;
use objc_core::prelude::*;

use crate::support::{DropCounter, watchdog};

const VERSIONS: u32 = 3_000;
const SENDERS: usize = 3;

#[objc_class]
#[derive(Default)]
struct Reporter {
    base: Object,
}

/// Each method returns the version of every patch that the call has passed through.
#[objc_methods]
impl Reporter {
    fn wrapped(&self) -> Vec<u32> {
        Vec::new()
    }

    fn replaced(&self) -> Vec<u32> {
        Vec::new()
    }
}

fn patch(version: u32, drops: &DropCounter) -> Patch {
    let (class, token) = (Class::of::<Reporter>(), drops.token());
    let report = imp!(move |_: &Reporter| -> Vec<u32> {
        let _held = &token;
        [original!(), vec![version]].concat()
    });
    Patch::new("reports")
        .intercept(class, sel!(wrapped), report.clone())
        .intercept(class, sel!(wrapped), report.clone())
        .replace_method(class, sel!(replaced), report)
        .add_method(class, sel!(added), imp!(move |_: &Reporter| -> Vec<u32> { vec![version] }))
}

fn send_until(is_done: &AtomicBool) {
    let reporter = Id::new(Reporter::default());
    let mut latest = 0;
    let mut check = |versions: Vec<u32>, count| {
        assert_eq!(versions.len(), count, "both versions or neither: {versions:?}");
        assert!(versions.iter().all(|&it| it == versions[0]), "two versions: {versions:?}");
        assert!(versions[0] >= latest, "version {} after {latest}", versions[0]);
        latest = versions[0];
    };
    while !is_done.load(Relaxed) {
        check(reporter.wrapped(), 2);
        check(reporter.replaced(), 1);
        check(msg_send![reporter, added], 1);
    }
}

#[test]
fn a_send_meets_one_version_and_never_an_older_one_than_before() {
    watchdog(|| {
        let (drops, is_done) = (DropCounter::new(), AtomicBool::new(false));
        patch(0, &drops).apply().unwrap().forever();
        thread::scope(|scope| {
            for _ in 0..SENDERS {
                scope.spawn(|| send_until(&is_done));
            }
            let reporter = Id::new(Reporter::default());
            for version in 1..VERSIONS {
                patch(version, &drops).apply().unwrap().forever();
                // A method that keeps changing is cached only after some sends.
                for _ in 0..version % 40 {
                    assert_eq!(reporter.wrapped(), [version; 2]);
                }
            }
            is_done.store(true, Relaxed);
        });
        Patch::remove("reports");
        assert_eq!(drops.count(), VERSIONS as usize);
    });
}
