//! No hook runs under a lock of the runtime.

use std::thread;

use objc_core::prelude::*;

use crate::support::{Log, watchdog};

static LOG: Log = Log::new();

/// Waits for another thread to intern selectors, build a class, add a method and send it.
fn exercise_the_runtime(hook: &'static str) {
    let worker = thread::spawn(move || {
        let selectors: Vec<_> = (0..1000).map(|n| Sel::new(&format!("{hook}{n}"))).collect();
        let builder = ClassBuilder::new(&format!("BuiltIn{hook}"), Class::of::<Object>());
        let class = builder.unwrap().register().unwrap();
        class.add_method(selectors[0], imp!(|_: &Object| { LOG.push(hook) })).unwrap();
        msg_send![class.instantiate().unwrap(), (selectors[0]) => ()];
    });
    worker.join().unwrap();
}

#[objc_class]
#[derive(Default)]
struct Meddler {
    base: Object,
}

#[objc_methods]
impl Meddler {
    #[initialize]
    fn prepare(_class: Class) {
        exercise_the_runtime("Initialize");
    }

    #[init]
    fn begin(&self) {
        exercise_the_runtime("Init");
    }

    #[dealloc]
    fn end(&self) {
        exercise_the_runtime("Dealloc");
    }

    fn meddle(&self) {
        exercise_the_runtime("Method");
    }
}

impl Drop for Meddler {
    fn drop(&mut self) {
        exercise_the_runtime("Drop");
    }
}

#[test]
fn every_stage_of_a_life_may_wait_for_a_thread_that_changes_the_runtime() {
    watchdog(|| Id::new(Meddler::default()).meddle());
    assert_eq!(LOG.take(), ["Initialize", "Init", "Method", "Dealloc", "Drop"]);
}
