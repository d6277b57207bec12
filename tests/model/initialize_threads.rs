//! `#[initialize]`, as several threads see it.

use std::sync::Barrier;
use std::thread;

use objc_core::prelude::*;

use crate::initialize::{fresh_classes, note};
use crate::support::{Log, assert_mentions, linger, watchdog};

/// Meets another thread at `barrier`, and gives it time to get in where it must not.
fn invite(barrier: &Barrier) {
    barrier.wait();
    linger();
}

/// Runs `first`, and on another thread `second` once `first` has reached `barrier`.
fn overlap(barrier: &'static Barrier, first: fn(), second: fn()) {
    watchdog(move || {
        thread::scope(|scope| {
            scope.spawn(first);
            barrier.wait();
            second();
        });
    });
}

static WARM: Barrier = Barrier::new(2);

#[test]
fn other_threads_wait_even_with_a_selector_that_it_has_used() {
    fresh_classes!(warm, |class| {
        crate::initialize::note(class, "inside");
        super::invite(&super::WARM);
        LOG.push("end");
    });
    overlap(&WARM, || _ = Class::of::<Parent>(), || note(classes()[0], "outside"));
    assert_eq!(LOG.take(), ["initialize Parent", "inside", "end", "outside"]);
}

static LEAKED: Barrier = Barrier::new(2);
static INSTANCE: Ivar<Option<Id<Object>>> = Ivar::new(None);

#[test]
fn other_threads_wait_even_with_an_instance_in_hand() {
    fresh_classes!(leaked, |_| {
        let instance = Id::new(Parent::default());
        instance.jot("inside");
        super::INSTANCE.set(Some(Id::upcast(instance)));
        super::invite(&super::LEAKED);
        LOG.push("end");
    });
    let outside = || INSTANCE.take().unwrap().downcast_ref::<Parent>().unwrap().jot("outside");
    overlap(&LEAKED, || _ = classes()[0].instantiate(), outside);
    assert_eq!(LOG.take(), ["initialize Parent", "inside", "end", "outside"]);
}

static NESTED: Barrier = Barrier::new(2);

#[test]
fn a_subclass_initialized_inside_it_stays_closed_until_it_ends() {
    fresh_classes!(nested, |class| {
        if class.name() == "Parent" {
            crate::initialize::note(classes()[1], "inside");
            super::invite(&super::NESTED);
            LOG.push("end");
        }
    });
    overlap(&NESTED, || _ = Class::of::<Parent>(), || note(classes()[1], "outside"));
    assert_eq!(LOG.take(), ["initialize Parent", "initialize Child", "inside", "end", "outside"]);
}

static DOOMED: Barrier = Barrier::new(2);

#[test]
fn a_panic_wakes_the_waiters_with_its_cause() {
    fresh_classes!(doomed, |_| {
        super::invite(&super::DOOMED);
        panic!("out of ink");
    });
    let refused = || assert_mentions(classes()[1].instantiate().unwrap_err(), &["out of ink"]);
    overlap(&DOOMED, refused, refused);
    assert_eq!(LOG.take(), ["initialize Parent"]);
}

#[test]
fn initializers_that_message_each_other_both_finish_before_a_third_thread_gets_in() {
    static LOG: Log = Log::new();
    // Only initializers that run in parallel get past this.
    static ALL_STARTED: Barrier = Barrier::new(3);

    macro_rules! messaging {
        ($class:ident, $other:ident) => {
            #[objc_class]
            struct $class {
                base: Object,
            }

            #[objc_methods]
            impl $class {
                #[initialize]
                fn prepare(class: Class) {
                    invite(&ALL_STARTED);
                    LOG.push(format!("{class} met {}", Class::of::<$other>().description()));
                }
            }
        };
    }
    messaging!(Chicken, Egg);
    messaging!(Egg, Chicken);

    watchdog(|| {
        thread::scope(|scope| {
            scope.spawn(Class::of::<Chicken>);
            scope.spawn(Class::of::<Egg>);
            ALL_STARTED.wait();
            LOG.push(format!("third met {} and {}", Class::of::<Chicken>(), Class::of::<Egg>()));
        });
    });
    let mut events = LOG.take();
    assert_eq!(events.pop().unwrap(), "third met Chicken and Egg");
    events.sort();
    assert_eq!(events, ["Chicken met Egg", "Egg met Chicken"]);
}
