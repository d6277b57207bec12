//! Start-up and `#[load]`. The runtime starts only once, so each test has a process of its own.

#[path = "../support/mod.rs"]
mod support;

mod classes;

use std::sync::Barrier;
use std::thread;

use objc_core::SendErrorKind;
use objc_core::prelude::*;

use self::classes::{Aardvark, DURING_FIRST_LOAD, LOG, Zebra};
use self::support::{assert_mentions, in_own_process, linger};

/// Classes by name, each after its superclass and its `after`; then categories likewise.
const LOADS: [&str; 9] = [
    "Aardvark",
    "Mammal",
    "Bat",
    "Zebra",
    "Flea",
    "Fur on Mammal",
    "Stripes on Zebra",
    "Echo on Mammal",
    "Wool on Lamb",
];

/// What is logged between the first load and the second, if the first runs `action`.
fn events_of_first_load(action: fn()) -> Vec<String> {
    DURING_FIRST_LOAD.set(action);
    objc_core::load().unwrap();
    let events = LOG.take();
    assert_eq!(events[0], LOADS[0]);
    assert_eq!(events[events.len() - 8..], LOADS[1..]);
    events[1..events.len() - 8].to_vec()
}

#[test]
fn each_load_runs_once_in_order_and_initializes_nothing() {
    in_own_process(|| {
        assert_eq!(LOG.take(), [""; 0]);
        objc_core::load().unwrap();
        assert_eq!(LOG.take(), LOADS);
        objc_core::load().unwrap();
        assert_eq!(LOG.take(), [""; 0]);
    });
}

#[test]
fn making_an_object_starts_the_runtime() {
    in_own_process(|| {
        Id::new(Aardvark::default());
        assert_eq!(LOG.take(), [&LOADS[..], &["initialize Aardvark"]].concat());
    });
}

#[test]
fn looking_a_class_up_starts_the_runtime() {
    in_own_process(|| {
        Class::named("Zebra").unwrap();
        assert_eq!(LOG.take(), LOADS);
    });
}

#[test]
fn a_declared_selector_is_known_before_any_class_is_used() {
    in_own_process(|| assert!(Sel::lookup("stripes").is_some()));
}

#[test]
fn the_first_load_can_use_a_category_of_a_class_whose_load_is_still_to_come() {
    in_own_process(|| {
        let events = events_of_first_load(|| {
            let zebra = Class::named("Zebra").unwrap().instantiate().unwrap();
            LOG.push(format!("{} stripes", msg_send![zebra, stripes => u32]));
        });
        assert_eq!(events, ["initialize Mammal", "initialize Zebra", "26 stripes"]);
        Class::of::<Zebra>();
        assert_eq!(LOG.take(), [""; 0]);
    });
}

#[test]
fn starting_the_runtime_from_a_load_runs_no_other_load_there() {
    in_own_process(|| {
        let events = events_of_first_load(|| LOG.push(format!("{:?}", objc_core::load())));
        assert_eq!(events, ["Ok(())"]);
    });
}

#[test]
fn threads_that_start_together_all_wait_for_one_round_of_loads() {
    in_own_process(|| {
        DURING_FIRST_LOAD.set(linger);
        let together = Barrier::new(3);
        let start = || {
            together.wait();
            Class::named("Bat").unwrap();
            LOG.push("started");
        };
        thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(start))));
        assert_eq!(LOG.take(), [&LOADS[..], &["started"; 3]].concat());
    });
}

#[test]
fn a_class_that_a_load_has_used_stays_closed_to_other_threads_until_the_last_load() {
    static USED: Barrier = Barrier::new(2);
    fn count_stripes() {
        let zebra = Id::new(Zebra::default());
        LOG.push(msg_send![zebra.as_object(), stripes => u32].to_string());
    }

    in_own_process(|| {
        DURING_FIRST_LOAD.set(|| {
            count_stripes();
            USED.wait();
            linger();
        });
        let loader = thread::spawn(objc_core::load);
        USED.wait();
        count_stripes();
        loader.join().unwrap().unwrap();
        assert_eq!(LOG.take()[4..], [&LOADS[1..], &["26"]].concat());
    });
}

#[test]
fn a_panic_in_a_load_is_reported_to_every_caller_and_stops_nothing_else() {
    in_own_process(|| {
        DURING_FIRST_LOAD.set(|| {
            linger();
            panic!("no ants");
        });
        let callers = [(); 2].map(|()| thread::spawn(objc_core::load));
        for outcome in callers.map(|caller| caller.join().unwrap()) {
            let error = outcome.unwrap_err();
            assert_eq!(error.problems().len(), 1);
            assert_mentions(error, &["classes.rs:", "`#[load]` of `Aardvark`", "no ants"]);
        }
        assert_eq!(LOG.take(), LOADS);
        assert_eq!(msg_send![Id::new(Zebra::default()), stripes => u32], 26);
    });
}

#[test]
fn a_load_cannot_be_sent_by_hand_and_a_method_named_load_is_no_hook() {
    in_own_process(|| {
        let aardvark = Id::new(Aardvark::default());
        assert!(!LOG.take().contains(&"a method named load".into()));
        for selector in [sel!(load), sel!(at_start)] {
            let error = aardvark.class().perform::<()>(selector, ()).unwrap_err();
            assert_eq!(error.kind(), SendErrorKind::Unrecognized);
        }
        aardvark.load();
        assert_eq!(LOG.take(), ["a method named load"]);
    });
}
