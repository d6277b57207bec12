//! Observers that change things, race, panic, or outlive their object.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use objc_core::prelude::*;
use objc_core::{Change, Observation};

use crate::people::{Person, counted, marker, person, watch};
use crate::support::{DropCounter, Log, panic_of, watchdog};

fn counter<T>(count: &Arc<AtomicUsize>) -> impl Fn(Change<'_, T>) + use<T> {
    let count = Arc::clone(count);
    move |_| _ = count.fetch_add(1, Relaxed)
}

/// An observer that does nothing but own `captured`.
fn holder<C, T>(captured: C) -> impl Fn(Change<'_, T>) {
    move |_| _ = &captured
}

#[test]
fn an_observer_that_is_added_during_a_notice_hears_only_later_changes() {
    let (ann, log) = (person("Ann"), Arc::<Log>::default());
    let shared = Arc::clone(&log);
    let _guard = ann.observe("age", move |change| {
        change.object.observe("age", marker(&shared, "added")).unwrap().forever();
    });
    ann.set_age(1);
    assert!(log.take().is_empty());
    ann.set_age(2);
    assert_eq!(log.take(), ["added"]);
}

#[test]
fn an_observer_may_remove_itself_and_a_later_one() {
    let (ann, log, drops) = (person("Ann"), Arc::<Log>::default(), DropCounter::new());
    let guards = Arc::<Ivar<Vec<Observation>>>::default();
    let captured = (Arc::clone(&guards), Arc::clone(&log), drops.clone(), drops.token());
    let remover = ann.observe("age", move |_| {
        let (guards, log, drops, _token) = &captured;
        drop(guards.take());
        log.push(format!("{} dropped", drops.count()));
    });
    guards.set(vec![remover.unwrap(), ann.observe("age", marker(&log, "removed")).unwrap()]);
    let _last = ann.observe("age", marker(&log, "last")).unwrap();
    ann.set_age(1);
    ann.set_age(2);
    assert_eq!(log.take(), ["0 dropped", "last", "last"]);
    assert_eq!(drops.count(), 1);
}

#[test]
fn an_observer_may_set_the_key_again_and_later_ones_hear_both_changes_in_order() {
    let ann = person("Ann");
    let _clamp = ann.observe(key!(Person.age), |change| {
        if change.new > 100 {
            change.object.set_value_for_key("age", 100.into()).unwrap();
        }
    });
    let (log, _guard) = watch(&ann, "age");
    ann.set_age(200);
    assert_eq!(log.take(), ["0 -> 200", "200 -> 100"]);
}

#[test]
fn the_guard_may_go_first() {
    let (objects, observers) = (DropCounter::new(), DropCounter::new());
    let ann = counted(&objects);
    let guard = ann.observe("age", holder(observers.token())).unwrap();
    assert_eq!(Id::strong_count(&ann), 1);
    drop(guard);
    assert_eq!((objects.count(), observers.count()), (0, 1));
    let (log, _again) = watch(&ann, "age");
    ann.set_age(1);
    drop(ann);
    assert_eq!((objects.count(), observers.count(), log.take().len()), (1, 1, 1));
}

#[test]
fn the_object_may_go_first() {
    let (objects, observers) = (DropCounter::new(), DropCounter::new());
    let guard = counted(&objects).observe("age", holder(observers.token())).unwrap();
    assert_eq!((objects.count(), observers.count()), (1, 0));
    drop(guard);
    assert_eq!((objects.count(), observers.count()), (1, 1));
}

#[test]
fn forever_lasts_as_long_as_the_object() {
    let (objects, observers, friend) = (DropCounter::new(), DropCounter::new(), person("Bob"));
    let ann = counted(&objects);
    ann.set_friend(Some(friend.clone()));
    ann.observe("friend.age", holder(observers.token())).unwrap().forever();
    assert_eq!(observers.count(), 0);
    drop(ann);
    assert_eq!((objects.count(), observers.count(), Id::strong_count(&friend)), (1, 1, 1));
    counted(&objects).observe("age", |_| ()).unwrap().forever();
    assert_eq!(objects.count(), 2);
}

#[test]
fn an_observer_may_own_the_last_handle_to_its_object() {
    let drops = DropCounter::new();
    let ann = counted(&drops);
    let guard = ann.observe("age", holder(ann.clone())).unwrap();
    drop(ann);
    assert_eq!(drops.count(), 0);
    drop(guard);
    assert_eq!(drops.count(), 1);
}

#[test]
fn an_object_that_is_deallocating_notifies_nobody() {
    static LOG: Log = Log::new();

    #[objc_class]
    #[derive(Default)]
    struct Ghost {
        base: Person,
    }

    #[objc_methods]
    impl Ghost {
        #[dealloc]
        fn fade(&self) {
            let (late, _guard) = watch(self, "age");
            self.set_age(99);
            LOG.push(format!("{} {:?}", self.age(), late.take()));
        }
    }

    let (log, _guard) = watch(&Id::<Ghost>::default(), "age");
    assert_eq!((LOG.take(), log.take()), (vec!["99 []".into()], vec![]));
}

#[test]
fn a_panic_in_an_observer_reaches_the_sender_and_costs_no_other_its_notice() {
    let ann = person("Ann");
    let _picky = ann.observe(key!(Person.age), |change| assert!(change.new != 13, "unlucky"));
    let (log, _guard) = watch(&ann, "age");
    assert_eq!(panic_of(|| ann.set_age(13)).message, "unlucky");
    ann.set_age(14);
    assert_eq!(
        (log.take(), Id::strong_count(&ann)),
        (vec!["0 -> 13".into(), "13 -> 14".into()], 1)
    );
}

#[test]
fn every_change_is_heard_once_while_other_threads_set_add_and_remove() {
    watchdog(|| {
        let (ann, heard, drops) = (person("Ann"), Arc::default(), DropCounter::new());
        let _guard = ann.observe("age", counter(&heard)).unwrap();
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    for age in 0..250 {
                        let _passing = ann.observe("age", holder(drops.token())).unwrap();
                        ann.set_age(age);
                    }
                });
            }
        });
        assert_eq!((heard.load(Relaxed), drops.count()), (1000, 1000));
    });
}

#[test]
fn threads_that_race_to_be_the_first_observer_each_hear_their_own_change() {
    watchdog(|| {
        let ann = person("Ann");
        let observe_and_set = || {
            let (heard, me) = (Arc::<AtomicUsize>::default(), thread::current().id());
            let count = counter(&heard);
            let _guard = ann.observe("age", move |change| {
                if thread::current().id() == me {
                    count(change);
                }
            });
            ann.set_age(1);
            assert_eq!(heard.load(Relaxed), 1);
        };
        thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| (0..500).for_each(|_| observe_and_set()));
            }
        });
    });
}

#[test]
fn a_path_ends_up_on_the_object_that_won_a_race() {
    watchdog(|| {
        let (ann, friends) = (person("Ann"), ["Bob", "Cy", "Di"].map(person));
        let (log, _guard) = watch(&ann, "friend.age");
        thread::scope(|scope| {
            for friend in &friends {
                scope.spawn(|| (0..200).for_each(|_| ann.set_friend(Some(friend.clone()))));
            }
        });
        assert_eq!(log.take().len(), 600);
        for friend in friends {
            friend.set_age(1);
            assert_eq!(log.take().len(), usize::from(ann.friend() == Some(friend)));
        }
    });
}

#[test]
fn very_many_observers_are_added_told_and_removed_from_inside_a_notice() {
    // At this size, quadratic work would run into the watchdog.
    const MANY: usize = 50_000;

    watchdog(|| {
        let (ann, heard) = (person("Ann"), Arc::default());
        let guards = Arc::<Ivar<Vec<Observation>>>::default();
        let add = |_| ann.observe(key!(Person.age), counter(&heard)).unwrap();
        guards.set((0..MANY).map(add).collect());
        let _remover = ann.observe("age", move |_| drop(guards.take())).unwrap();
        ann.set_age(1);
        ann.set_age(2);
        assert_eq!(heard.load(Relaxed), MANY);
    });
}

#[test]
fn a_lazy_getter_may_call_its_setter() {
    #[objc_class]
    #[derive(Default)]
    struct Stranger {
        base: Person,
    }

    #[objc_methods]
    impl Stranger {
        pub fn age(&self) -> u8 {
            if self.age.get() == 0 {
                self.set_age(30);
            }
            self.age.get()
        }
    }

    let stranger = Id::<Stranger>::default();
    let (log, _guard) = watch(&stranger, "age");
    stranger.age.set(0);
    stranger.set_age(5);
    assert_eq!(log.take(), ["30 -> 5"]);
    stranger.set_age(0);
    assert_eq!(log.take(), ["5 -> 30"]);
}
