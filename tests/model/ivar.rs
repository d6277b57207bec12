use std::fmt::Debug;
use std::sync::Barrier;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use objc_core::prelude::*;

use crate::support::{DropCounter, assert_mentions, linger, panic_of, watchdog};

fn assert_holds<T: Clone + Debug + Default + PartialEq + 'static>(first: T, second: T) {
    let mut ivar = Ivar::from(first.clone());
    assert_eq!(ivar.get(), first);
    ivar.set(second.clone());
    assert_eq!(ivar.with(T::clone), second);
    assert_eq!(*ivar.read(), second);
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
                (line!(), panic_of(|| drop(ivar.read()))),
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
fn a_thread_that_mostly_reads_never_sees_half_an_update() {
    let pair = Ivar::new(vec![0u32; 2]);
    thread::scope(|scope| {
        scope.spawn(|| {
            while pair.with(|pair| {
                assert_eq!(pair[0], pair[1]);
                pair[0] < 50
            }) {}
        });
        for _ in 0..50 {
            pair.update(|pair| {
                pair[0] += 1;
                thread::yield_now();
                pair[1] += 1;
            });
            thread::sleep(Duration::from_millis(2));
        }
    });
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
fn wide_primitives_take_no_lock_whatever_the_size_of_a_pointer() {
    assert!(Ivar::<u64>::is_lock_free() && Ivar::<i64>::is_lock_free());
    assert!(Ivar::<f64>::is_lock_free() && !Ivar::<u128>::is_lock_free());
    assert_eq!((size_of::<Ivar<u64>>(), align_of::<Ivar<u64>>()), (16, 8));
}

#[test]
fn guards_are_dropped_in_any_order_and_in_any_number() {
    for count in [2, 1000] {
        let ivars = vec![Ivar::new(vec![1]); count];
        let mut guards: Vec<_> = ivars.iter().map(|ivar| Some(ivar.read())).collect();
        guards.iter_mut().step_by(2).for_each(|guard| *guard = None);
        for (ivar, guard) in ivars.iter().zip(&guards) {
            match guard {
                Some(guard) => {
                    assert_eq!(**guard, ivar.get());
                    assert_mentions(panic_of(|| ivar.take()).message, &["guard from `read`"]);
                }
                None => assert_eq!(ivar.take(), [1]),
            }
        }
        drop(guards);
        ivars.iter().for_each(|ivar| ivar.set(Vec::new()));
    }
}

#[test]
fn a_change_waits_for_a_guard_however_many_are_open() {
    for others in [0, 100] {
        let (ivar, other) = (Ivar::new(vec![1]), Ivar::new(vec![0]));
        let _others: Vec<_> = (0..others).map(|_| other.read()).collect();
        let guard = ivar.read();
        thread::scope(|scope| {
            scope.spawn(|| ivar.set(vec![2]));
            linger();
            assert_eq!(*guard, [1]);
            drop(guard);
        });
        assert_eq!(ivar.get(), [2]);
    }
}

#[test]
fn a_leaked_guard_does_not_lock_the_next_ivar_in_its_place() {
    let mut ivar = Ivar::new(vec![1]);
    std::mem::forget(ivar.read());
    ivar = Ivar::new(vec![2]);
    assert_eq!(ivar.get(), [2]);
    assert_eq!(ivar.take(), [2]);
}

#[test]
fn a_hundred_threads_read_at_once_and_a_change_waits_for_them_all() {
    watchdog(|| {
        let (ivar, all_inside) = (Ivar::new(vec![1]), Barrier::new(101));
        let read = |value: &Vec<u8>| {
            all_inside.wait();
            linger();
            assert_eq!(*value, [1]);
        };
        thread::scope(|scope| {
            (0..100).for_each(|_| drop(scope.spawn(|| ivar.with(read))));
            all_inside.wait();
            ivar.set(vec![2]);
        });
    });
}

#[test]
fn reads_in_either_order_finish_while_writers_wait_for_both() {
    watchdog(|| {
        let (ivars, both_inside) = (&vec![Ivar::new(vec![1]); 2], &Barrier::new(2));
        thread::scope(|scope| {
            for (first, second) in [(&ivars[0], &ivars[1]), (&ivars[1], &ivars[0])] {
                scope.spawn(move || {
                    let outer = first.read();
                    both_inside.wait();
                    scope.spawn(|| first.update(|value| value.push(2)));
                    linger();
                    assert_eq!(second.read()[0], outer[0]);
                    assert_eq!(first.get(), [1]);
                });
            }
        });
        assert!(ivars.iter().all(|ivar| ivar.get() == [1, 2]));
    });
}

#[test]
fn a_reader_can_join_another_while_a_writer_waits() {
    watchdog(|| {
        let ivar = Ivar::new(vec![1]);
        thread::scope(|scope| {
            let _guard = ivar.read();
            scope.spawn(|| ivar.set(vec![2]));
            linger();
            let reader = scope.spawn(|| (0..100).all(|_| ivar.get() == [1]));
            assert!(reader.join().unwrap());
        });
        assert_eq!(ivar.get(), [2]);
    });
}

#[test]
fn a_waiter_is_served_within_a_few_turns_of_threads_that_never_pause() {
    type Access = fn(&Ivar<Vec<u8>>, &dyn Fn());
    let read: Access = |ivar, inside| ivar.with(|_| inside());
    let write: Access = |ivar, inside| ivar.update(|_| inside());
    const PATIENCE: u32 = 200;

    for (busy, waiter) in [(write, read), (write, write), (read, write)] {
        let (ivar, turns) = (Ivar::default(), AtomicU32::new(0));
        let take_turn = || {
            turns.fetch_add(1, Relaxed);
            thread::sleep(Duration::from_millis(3));
        };
        thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| {
                    while turns.load(Relaxed) < PATIENCE {
                        busy(&ivar, &take_turn);
                    }
                });
            }
            while turns.load(Relaxed) < 3 {
                thread::yield_now();
            }
            let before = turns.load(Relaxed);
            waiter(&ivar, &|| {
                let waited = turns.swap(PATIENCE, Relaxed) - before;
                assert!(waited < PATIENCE / 4, "served after {waited} turns");
            });
        });
    }
}

#[test]
fn an_initializer_may_read_an_ivar_whose_holder_waits_for_the_class() {
    macro_rules! check {
        ($class:ident, $access:ident) => {{
            static REGISTRY: Ivar<Vec<u8>> = Ivar::new(Vec::new());
            static BOTH_INSIDE: Barrier = Barrier::new(2);

            #[objc_class]
            #[derive(Default)]
            struct $class {
                base: Object,
            }

            #[objc_methods]
            impl $class {
                #[initialize]
                fn first() {
                    BOTH_INSIDE.wait();
                    linger();
                    assert!(REGISTRY.get().is_empty());
                }
            }

            let initializer = thread::spawn(Class::of::<$class>);
            let class = REGISTRY.$access(|_| {
                BOTH_INSIDE.wait();
                Class::of::<$class>()
            });
            assert_eq!(initializer.join().unwrap(), class);
        }};
    }
    watchdog(|| check!(UsedInsideWith, with));
    watchdog(|| check!(UsedInsideUpdate, update));
}

#[test]
fn an_ivar_works_while_its_thread_ends() {
    static LOG: Ivar<Vec<usize>> = Ivar::new(Vec::new());
    struct Last;

    impl Drop for Last {
        fn drop(&mut self) {
            let length = LOG.with(|outer| outer.len() + LOG.read().len());
            LOG.update(|log| log.push(length));
        }
    }

    thread_local!(static LAST: Last = const { Last });
    thread::spawn(|| LAST.with(|_| LOG.set(vec![7]))).join().unwrap();
    assert_eq!(LOG.get(), [7, 2]);
}
