use std::fmt::Debug;
use std::sync::Barrier;
use std::thread;

use objc_core::Ivar;

use crate::support::{DropCounter, assert_mentions, linger, panic_of, watchdog};

fn assert_holds<T: Clone + Debug + Default + PartialEq + 'static>(first: T, second: T) {
    let mut ivar = Ivar::from(first.clone());
    assert_eq!(ivar.get(), first);
    ivar.set(second.clone());
    assert_eq!(ivar.with(T::clone), second);
    assert_eq!(ivar.replace(first.clone()), second);
    ivar.update(|value| *value = second.clone());
    assert_eq!(format!("{:?}", ivar.clone()), format!("{second:?}"));
    assert_eq!(ivar.take(), second);
    assert_eq!(std::mem::replace(ivar.get_mut(), first.clone()), T::default());
    assert_eq!(ivar.into_inner(), first);
}

#[test]
fn primitives_of_every_size_round_trip() {
    assert_holds(false, true);
    assert_holds(i8::MIN, -1);
    assert_holds(u16::MAX, 1);
    assert_holds('a', char::MAX);
    assert_holds(f32::MIN, 0.5);
    assert_holds(f64::INFINITY, -0.25);
    assert_holds(u64::MAX, 1 << 40);
    assert_holds(i128::MIN, 7);
}

#[test]
fn values_with_padding_or_owned_data_round_trip() {
    assert_holds(None, Some(7u32));
    assert_holds((1u8, 2u16), (3, 4));
    assert_holds([1u8; 3], [2; 3]);
    assert_holds((), ());
    assert_holds(String::from("old"), String::from("new"));
}

#[test]
fn an_update_replaces_a_nan() {
    let ivar = Ivar::new(f64::NAN);
    ivar.update(|value| *value = 1.0);
    assert_eq!(ivar.get(), 1.0);
}

#[test]
fn each_value_is_dropped_once() {
    let drops = DropCounter::new();
    let ivar = Ivar::new(drops.token());
    ivar.set(drops.token());
    assert_eq!(drops.count(), 1);
    let old = ivar.replace(drops.token());
    assert_eq!(drops.count(), 1);
    drop((old, ivar));
    assert_eq!(drops.count(), 3);
}

#[test]
fn the_old_value_is_dropped_outside_the_lock() {
    struct Successor(u8);
    static SLOT: Ivar<Option<Successor>> = Ivar::new(None);

    impl Drop for Successor {
        fn drop(&mut self) {
            SLOT.update(|slot| slot.as_mut().unwrap().0 += self.0);
        }
    }

    SLOT.set(Some(Successor(1)));
    SLOT.set(Some(Successor(10)));
    assert_eq!(SLOT.with(|slot| slot.as_ref().unwrap().0), 11);
}

#[test]
fn reading_again_inside_with_works() {
    let ivar = Ivar::new(String::from("a"));
    assert_eq!(
        ivar.with(|outer| ivar.with(|inner| format!("{outer}{inner}{}", ivar.get()))),
        "aaa"
    );
    ivar.set("b".into());
    assert_eq!(ivar.get(), "b");
}

#[test]
fn writing_inside_with_panics_also_after_a_nested_read() {
    let ivar = Ivar::new(vec![1]);
    ivar.with(|outer| {
        assert_eq!(ivar.get(), *outer);
        let (line, panic) = (line!(), panic_of(|| ivar.set(Vec::new())));
        assert_eq!((&*panic.file, panic.line), (file!(), line));
        assert_mentions(panic.message, &["inside its own `with`"]);
        assert_eq!(*outer, [1]);
    });
}

#[test]
fn touching_it_inside_update_panics_at_the_caller() {
    fn check<T: Clone + Default + 'static>() {
        let ivar = Ivar::<T>::default();
        let failures = ivar.update(|_| {
            [
                (line!(), panic_of(|| ivar.get())),
                (line!(), panic_of(|| ivar.set(T::default()))),
                (line!(), panic_of(|| ivar.replace(T::default()))),
                (line!(), panic_of(|| ivar.take())),
                (line!(), panic_of(|| ivar.with(|_| ()))),
                (line!(), panic_of(|| ivar.update(|_| ()))),
                (line!(), panic_of(|| ivar.clone())),
            ]
        });
        for (line, panic) in failures {
            assert_eq!((&*panic.file, panic.line), (file!(), line));
            assert_mentions(panic.message, &["inside its own `update`"]);
        }
    }
    watchdog(check::<u32>);
    watchdog(check::<String>);
}

#[test]
fn debug_inside_update_does_not_panic() {
    let ivar = Ivar::new(1);
    assert_eq!(ivar.update(|_| format!("{ivar:?}")), "<locked>");
}

#[test]
fn a_panic_in_update_leaves_the_value_as_it_was_left() {
    fn check<T: Clone + Debug + Default + PartialEq + 'static>(written: T) {
        let ivar = Ivar::<T>::default();
        panic_of(|| {
            ivar.update(|value| {
                *value = written.clone();
                panic!("halfway");
            });
        });
        assert_eq!(ivar.get(), written);
    }
    check(String::from("written"));
    check(7u32);
}

#[test]
fn reading_a_primitive_holds_no_lock() {
    watchdog(|| {
        let ivar = Ivar::new(1u32);
        ivar.with(|before| {
            thread::scope(|scope| drop(scope.spawn(|| ivar.set(2))));
            assert_eq!((*before, ivar.get()), (1, 2));
        });
    });
}

#[test]
fn updates_from_many_threads_are_neither_lost_nor_torn() {
    let (number, pair) = (Ivar::new(0u64), Ivar::new((0u64, 0u64)));
    let work = || {
        for _ in 0..5000 {
            number.update(|number| *number += 1);
            pair.update(|(left, right)| (*left, *right) = (*left + 1, *right + 1));
            pair.with(|(left, right)| assert_eq!(left, right));
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(work))));
    assert_eq!((number.get(), pair.get()), (20_000, (20_000, 20_000)));
}

#[test]
fn another_thread_waits_for_an_update_instead_of_panicking() {
    let (ivar, inside) = (Ivar::new(String::new()), Barrier::new(2));
    thread::scope(|scope| {
        scope.spawn(|| {
            ivar.update(|text| {
                inside.wait();
                linger();
                text.push_str("done");
            });
        });
        inside.wait();
        assert_eq!(ivar.get(), "done");
    });
}

#[test]
fn a_cycle_of_locks_panics_on_one_thread_and_lets_the_others_finish() {
    fn refusals(threads: usize) -> Vec<String> {
        let (ivars, all_hold_one) =
            (vec![Ivar::new(String::new()); threads], Barrier::new(threads));
        let nest = |at: usize| {
            ivars[at].update(|_| {
                all_hold_one.wait();
                ivars[(at + 1) % threads].get()
            })
        };
        thread::scope(|scope| {
            let workers: Vec<_> = (0..threads).map(|at| scope.spawn(move || nest(at))).collect();
            let panics = workers.into_iter().filter_map(|worker| worker.join().err());
            panics.map(|panic| *panic.downcast().unwrap()).collect()
        })
    }

    for threads in [2, 3, 5] {
        let refusals = watchdog(move || refusals(threads));
        assert_eq!(refusals.len(), 1);
        assert_mentions(&refusals[0], &["would deadlock", "`get`"]);
    }
}

#[test]
fn a_value_that_is_only_send_may_be_shared() {
    let ivar = Ivar::new(std::cell::Cell::new(0));
    let work = || (0..5000).for_each(|_| ivar.with(|cell| cell.set(cell.get() + 1)));
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(work))));
    assert_eq!(ivar.into_inner().get(), 20_000);
}
