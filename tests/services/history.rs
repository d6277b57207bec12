//! Each observer hears a history in which every `old` is the last `new`.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex};
use std::thread;

use objc_core::limits::{MAX_OBSERVER_DEPTH, MAX_POSTPONED_CHANGES};
use objc_core::prelude::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::people::watch;
use crate::support::{assert_mentions, panic_of, watchdog};

#[objc_class]
#[derive(Default)]
struct Tank {
    base: Object,
    #[property]
    pub water: Ivar<u32>,
    #[property]
    pub oil: Ivar<u32>,
    #[property]
    pub next: Ivar<Option<Id<Tank>>>,
    limit: Ivar<u32>,
}

#[objc_methods]
impl Tank {
    #[property]
    pub fn total(&self) -> u32 {
        self.water() + self.oil()
    }

    pub fn limit(&self) -> u32 {
        self.limit.get()
    }

    pub fn set_limit(&self, limit: u32) -> Result<(), String> {
        assert!(limit != 13, "unlucky");
        if limit > 100 {
            return Err("too high".into());
        }
        self.limit.set(limit);
        Ok(())
    }

    #[class_method]
    pub fn keys_affecting(_class: Class, key: &str) -> Vec<String> {
        if key == "total" { vec!["water".into(), "oil".into()] } else { Vec::new() }
    }
}

/// The old value, if there is one, and the new.
type Notice = (Option<Value>, Value);

/// What one observer has heard, from its initial notice on.
struct Record {
    object: Id<Tank>,
    path: &'static str,
    notices: Arc<Mutex<Vec<Notice>>>,
    _guard: Observation,
}

impl Record {
    fn new(object: &Id<Tank>, path: &'static str) -> Self {
        let notices = Arc::<Mutex<Vec<_>>>::default();
        let shared = Arc::clone(&notices);
        let guard =
            object.observe_now(path, move |it| shared.lock().unwrap().push((it.old, it.new)));
        Self { object: object.clone(), path, notices, _guard: guard.unwrap() }
    }

    /// Returns the value after each change.
    #[track_caller]
    fn assert_true(&self) -> Vec<Value> {
        let notices = self.notices.lock().unwrap();
        let mut last = None;
        for (index, (old, new)) in notices.iter().enumerate() {
            assert_eq!(old.as_ref(), last, "notice {index} of {}", self.path);
            last = Some(new);
        }
        assert_eq!(last, Some(&self.object.value_for_key_path(self.path).unwrap()));
        notices[1..].iter().map(|(_, new)| new.clone()).collect()
    }
}

fn tank() -> Id<Tank> {
    Id::default()
}

/// Sets `to` of `target` to what `rule` makes of each new value of `from` of `source`.
fn link(
    (source, from): (&Id<Tank>, &'static str),
    (target, to): (&Id<Tank>, &'static str),
    rule: impl Fn(u32) -> Option<u32> + Send + Sync + 'static,
) -> Observation {
    let target = Id::downgrade(target);
    let guard = source.observe(from, move |change| {
        if let Some(value) = rule(change.new.to().unwrap_or(0)) {
            target.upgrade().unwrap().set_value_for_key(to, value.into()).unwrap();
        }
    });
    guard.unwrap()
}

#[test]
fn a_correction_is_heard_after_what_it_corrects_by_every_kind_of_observer() {
    let (outer, inner) = (tank(), tank());
    outer.set_next(Some(inner.clone()));
    let before = Record::new(&inner, "water");
    let _clamp = link((&inner, "water"), (&inner, "water"), |it| (it > 100).then_some(100));
    let after = [(&inner, "water"), (&inner, "total"), (&outer, "next.total")];
    let after = after.map(|(object, path)| Record::new(object, path));
    inner.set_water(500);
    for record in after.iter().chain([&before]) {
        assert_eq!(record.assert_true(), [500.into(), 100.into()]);
    }
}

#[test]
fn a_refused_or_panicking_set_is_heard_by_nobody() {
    let tank = tank();
    let record = Record::new(&tank, "limit");
    tank.set_limit(101).unwrap_err();
    tank.set_value_for_key("limit", 102.into()).unwrap_err();
    tank.call_with_text("set_limit", &["103"]).unwrap_err();
    assert_eq!(panic_of(|| tank.set_limit(13)).message, "unlucky");
    tank.set_limit(5).unwrap();
    assert_eq!(record.assert_true(), [5.into()]);
}

#[test]
fn a_change_inside_an_observer_is_heard_before_its_setter_returns() {
    static IS_ECHO: AtomicBool = AtomicBool::new(false);

    let tank = tank();
    let _round_up = tank.observe(key!(Tank.water), |change| {
        if !IS_ECHO.swap(true, SeqCst) {
            change
                .object
                .set_value_for_key("water", change.new.next_multiple_of(10).into())
                .unwrap();
            IS_ECHO.store(false, SeqCst);
        }
    });
    let (log, _guard) = watch(&tank, "water");
    tank.set_water(7);
    assert_eq!(log.take(), ["0 -> 7", "7 -> 10"]);
}

#[test]
fn observers_trigger_each_other_up_to_the_limit_and_no_further() {
    const LONGEST: usize = MAX_OBSERVER_DEPTH + MAX_POSTPONED_CHANGES;

    let tank = tank();
    let _count_down = link((&tank, "water"), (&tank, "water"), |it| it.checked_sub(1));
    let record = Record::new(&tank, "water");
    tank.set_water(LONGEST as u32 - 1);
    assert_eq!(record.assert_true().len(), LONGEST);
    panic_of(|| tank.set_water(LONGEST as u32));
}

#[test]
fn a_long_chain_of_observers_needs_no_more_stack() {
    let tanks: Vec<_> = (0..3000).map(|_| tank()).collect();
    let copy = |[from, to]: &[_; 2]| link((from, "oil"), (to, "oil"), Some);
    let _links: Vec<_> = tanks.array_windows().map(copy).collect();
    tanks[0].set_oil(7);
    assert!(tanks.iter().all(|tank| tank.oil() == 7));
}

#[test]
fn observers_that_trigger_each_other_for_ever_panic_and_leave_a_true_history() {
    watchdog(|| {
        let (a, b) = (tank(), tank());
        let pairs = [(&a, &b), (&b, &a), (&a, &a), (&a, &b)];
        let loops = pairs.map(|(from, to)| link((from, "water"), (to, "water"), |it| Some(it + 1)));
        let records = [Record::new(&a, "water"), Record::new(&b, "total")];
        assert_mentions(
            panic_of(|| a.set_water(1)).message,
            &["MAX_POSTPONED_CHANGES", "\"water\"", "`Tank`"],
        );
        drop(loops);
        a.set_water(0);
        for record in records {
            record.assert_true();
        }
    });
}

#[test]
fn racing_threads_leave_every_observer_a_true_history_with_one_notice_for_each_change() {
    const ROUNDS: u32 = 500;

    watchdog(|| {
        let (outer, inner, spare) = (tank(), tank(), tank());
        outer.set_next(Some(inner.clone()));
        let [water, total] = ["water", "total"].map(|key| Record::new(&inner, key));
        let path = Record::new(&outer, "next.water");
        // Keeps a monitor on its setter, which the path would otherwise add while that is running.
        let _spare = Record::new(&spare, "water");
        spare.set_water(1);
        thread::scope(|scope| {
            scope.spawn(|| (0..ROUNDS).for_each(|n| inner.set_oil(n)));
            for first in [0, ROUNDS] {
                let inner = &inner;
                scope.spawn(move || (first..first + ROUNDS).for_each(|n| inner.set_water(n)));
            }
        });
        thread::scope(|scope| {
            for next in [&inner, &spare] {
                scope.spawn(|| (0..ROUNDS).for_each(|_| outer.set_next(Some(next.clone()))));
            }
        });
        let counts = [water, total, path].map(|record| record.assert_true().len() as u32);
        assert_eq!(counts, [2 * ROUNDS, 3 * ROUNDS, 4 * ROUNDS]);
    });
}

#[test]
fn a_rising_value_is_never_heard_to_fall() {
    watchdog(|| {
        let tank = tank();
        let record = Record::new(&tank, "water");
        let raise = || tank.changing("water", || tank.water.update(|water| *water += 1));
        thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| (0..1000).for_each(|_| raise()));
            }
        });
        assert!(record.assert_true().is_sorted_by_key(|it| it.to::<u32>().unwrap()));
    });
}

#[test]
fn two_threads_whose_observers_set_each_others_keys_do_not_hang() {
    watchdog(|| {
        let (a, b) = (tank(), tank());
        let once = |it| (it % 2 == 1).then_some(it + 1);
        let _links = [link((&a, "oil"), (&b, "oil"), once), link((&b, "oil"), (&a, "oil"), once)];
        let records = [Record::new(&a, "oil"), Record::new(&b, "oil")];
        thread::scope(|scope| {
            for tank in [&a, &b] {
                scope.spawn(|| (0..500).for_each(|n| tank.set_oil(2 * n + 1)));
            }
        });
        for record in records {
            assert!(record.assert_true().len() >= 500);
        }
    });
}

#[test]
fn an_observer_may_wait_for_a_thread_that_sets_its_key() {
    static CALLS: AtomicU32 = AtomicU32::new(0);

    watchdog(|| {
        let tank = tank();
        let _waiter = tank.observe("water", |change| {
            if CALLS.fetch_add(1, SeqCst) == 0 {
                let tank = change.object.downcast_ref::<Tank>().unwrap();
                thread::scope(|scope| {
                    _ = scope.spawn(|| (2..=100).for_each(|n| tank.set_water(n)))
                });
            }
        });
        tank.set_water(1);
        assert_eq!(CALLS.load(SeqCst), 100);
    });
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(1984),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_web_of_observers_that_ends_leaves_true_histories(
        links in vec((0..2_usize, 0..4_usize, 0..2_usize, 0..2_usize), 0..4),
        changes in vec((0..2_usize, 0..3_usize, 0..9_u32), 1..8),
    ) {
        const PATHS: [&str; 4] = ["water", "oil", "total", "next.total"];

        let tanks = [tank(), tank()];
        let mut guards = Vec::new();
        let mut records = Vec::new();
        for (source, from, target, to) in links {
            let fuel = AtomicU32::new(5);
            let rule = move |it| fuel.try_update(SeqCst, SeqCst, |n| n.checked_sub(1)).ok().map(|n| it + n);
            guards.push(link((&tanks[source], PATHS[from]), (&tanks[target], PATHS[to]), rule));
            records.extend(PATHS.map(|path| Record::new(&tanks[target], path)));
        }
        for (index, key, value) in changes {
            match key {
                2 => tanks[index].set_next(tanks.get(value as usize % 3).cloned()),
                _ => tanks[index].set_value_for_key(PATHS[key], value.into()).unwrap(),
            }
        }
        tanks.iter().for_each(|tank| tank.set_next(None));
        for record in records {
            record.assert_true();
        }
    }
}
