use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use objc_core::prelude::*;
use objc_core::{KeyError, Observable};

use crate::people::{Person, marker, person, recorder, watch};
use crate::support::Log;

/// Caps its age, and sends the notices for `name` itself.
#[objc_class]
#[derive(Default)]
struct Child {
    base: Person,
}

#[objc_methods]
impl Child {
    pub fn set_age(&self, age: u8) {
        msg_send![super(self), set_age: age.min(12)];
    }

    #[class_method]
    pub fn notifies_automatically(_class: Class, key: &str) -> bool {
        key != "name"
    }
}

#[test]
fn an_observer_runs_after_the_setter_on_its_thread_with_the_object_and_the_path() {
    static LOG: Log = Log::new();

    let (ann, thread) = (person("Ann"), std::thread::current().id());
    let _guard = ann.observe(key!(Person.age), move |change| {
        assert_eq!(std::thread::current().id(), thread);
        let who = change.object.downcast_ref::<Person>().unwrap();
        LOG.push(format!("{} {} {}", who.name(), change.path, who.age.get()));
    });
    ann.set_age(3);
    assert_eq!(LOG.take(), ["Ann age 3"]);
}

#[test]
fn an_equal_value_notifies_too() {
    let ann = person("Ann");
    let (log, _guard) = watch(&ann, key!(Person.age));
    ann.set_age(0);
    assert_eq!(log.take(), ["0 -> 0"]);
}

#[test]
fn values_are_read_from_the_getter_and_a_call_to_super_notifies_no_second_time() {
    let child = Id::<Child>::default();
    let (typed, _a) = watch(&child, key!(Child.age));
    let (by_name, _b) = watch(&child, &String::from("age"));
    child.set_age(40);
    assert_eq!([typed.take(), by_name.take()], [["0 -> 12"]; 2]);
}

#[test]
fn nil_is_none_for_a_typed_key_and_nil_for_a_string() {
    let ann = person("Ann");
    let ((typed, _a), (by_name, _b)) = (watch(&ann, key!(Person.height)), watch(&ann, "height"));
    ann.set_height(Some(1.5));
    assert_eq!([typed.take(), by_name.take()], [["None -> Some(1.5)"], ["nil -> 1.5"]]);
}

#[test]
fn values_are_not_read_unless_asked_for() {
    static READS: AtomicUsize = AtomicUsize::new(0);

    let ann = person("Ann");
    let (log, _guard) = watch(&ann, key!(Person.age).without_values());
    let count = imp!(|_: &Person| -> u8 {
        READS.fetch_add(1, Relaxed);
        original!()
    });
    let _counting = ann.intercept(sel!(age), count).unwrap();
    ann.set_age(1);
    assert_eq!((log.take().len(), READS.load(Relaxed)), (1, 0));
}

#[test]
fn the_initial_notice_comes_once_before_returning_and_has_no_old_value() {
    let (ann, log) = (person("Ann"), Arc::default());
    let (earlier, _earlier) = watch(&ann, "age");
    let _guard = ann.observe_now(key!(Person.age), recorder(&log)).unwrap();
    assert_eq!((log.take(), earlier.take()), (vec!["0".into()], vec![]));
    ann.set_age(1);
    assert_eq!(log.take(), ["0 -> 1"]);
}

#[test]
fn setting_by_key_notifies_once_and_writing_the_ivar_is_silent() {
    let ann = person("Ann");
    let (log, _guard) = watch(&ann, "age");
    ann.set_value_for_key("age", 1.into()).unwrap();
    ann.age.set(2);
    ann.perform::<()>(sel!(set_age:), (3u8,)).unwrap();
    ann.call_with_text("set_age", &["4"]).unwrap();
    assert_eq!(log.take(), ["0 -> 1", "2 -> 3", "3 -> 4"]);
}

#[test]
fn setting_by_key_notifies_through_a_setter_that_was_added_later() {
    let class = ClassBuilder::new("Reborn", Class::of::<Person>()).unwrap().register().unwrap();
    let reborn = class.instantiate().unwrap();
    let (log, _guard) = watch(&reborn, "born");
    class
        .add_method(sel!(set_born:), imp!(|it: &Person, year: u16| { it.born.set(year) }))
        .unwrap();
    reborn.set_value_for_key("born", 2000.into()).unwrap();
    assert_eq!(log.take(), ["0 -> 2000"]);
}

#[test]
fn a_new_observer_hears_a_setter_that_was_added_after_the_first_one() {
    let class = ClassBuilder::new("Twice", Class::of::<Person>()).unwrap().register().unwrap();
    let twice = class.instantiate().unwrap();
    let (early, _early) = watch(&twice, "born");
    class
        .add_method(sel!(set_born:), imp!(|it: &Person, year: u16| { it.born.set(year) }))
        .unwrap();
    let (late, _late) = watch(&twice, "born");
    msg_send![twice, set_born: 2000u16 => ()];
    assert_eq!([early.take(), late.take()], [["0 -> 2000"]; 2]);
}

#[test]
fn a_setter_that_is_added_after_the_observer_is_heard() {
    let class = ClassBuilder::new("Late", Class::of::<Person>()).unwrap().register().unwrap();
    class.add_method(sel!(vintage), imp!(|it: &Person| -> u16 { it.born.get() })).unwrap();
    let late = class.instantiate().unwrap();
    let (log, _guard) = watch(&late, "vintage");
    let setter = Sel::new(&["set_", "vintage:"].concat());
    class.add_method(setter, imp!(|it: &Person, year: u16| { it.born.set(year) })).unwrap();
    late.perform::<()>(setter, (2000u16,)).unwrap();
    late.set_value_for_key("vintage", 2001.into()).unwrap();
    assert_eq!(log.take(), ["0 -> 2000", "2000 -> 2001"]);
}

#[test]
fn a_mock_that_is_newer_than_the_observer_is_heard() {
    let ann = person("Ann");
    let (log, _guard) = watch(&ann, "age");
    let double = imp!(|it: &Person, age: u8| { it.age.set(2 * age) });
    let _mock = ann.intercept(sel!(set_age:), double).unwrap();
    ann.set_age(4);
    assert_eq!(log.take(), ["0 -> 8"]);
}

#[test]
fn a_private_setter_notifies() {
    let ann = person("Ann");
    let (log, _guard) = watch(&ann, "rank");
    ann.promote();
    assert_eq!(log.take(), ["0 -> 1"]);
}

#[test]
fn a_key_that_is_not_automatic_gives_only_initial_and_manual_notices() {
    let (child, log) = (Id::<Child>::default(), Arc::default());
    let _guard = child.observe_now("name", recorder(&log)).unwrap();
    child.set_name("a".into());
    child.set_value_for_key("name", "b".into()).unwrap();
    assert_eq!(child.changing("name", || child.name.replace("c".into())), "b");
    assert_eq!(log.take(), [r#""""#, r#""b" -> "c""#]);
}

#[test]
fn nested_manual_notices_each_arrive_and_the_outer_goes_on_from_the_inner() {
    let ann = person("Ann");
    assert_eq!(ann.changing("born", || 7), 7);
    let (log, _guard) = watch(&ann, "born");
    ann.changing("born", || {
        ann.born.set(1);
        ann.changing("born", || ann.born.set(2));
    });
    assert_eq!(log.take(), ["0 -> 2", "2 -> 2"]);
}

#[test]
fn only_the_observed_object_and_key_notify_and_the_class_stays() {
    let (ann, bob) = (person("Ann"), person("Bob"));
    let (log, _guard) = watch(&ann, "age");
    bob.set_age(1);
    ann.set_name("Bea".into());
    assert!(log.take().is_empty());
    assert!(ann.class() == bob.class() && ann.is_member_of(Class::of::<Person>()));
}

#[test]
fn observers_run_in_the_order_added_and_each_guard_ends_one() {
    let (ann, log) = (person("Ann"), Arc::default());
    let [_a, b, _c, _d] =
        ["a", "b", "b", "d"].map(|it| ann.observe("age", marker(&log, it)).unwrap());
    ann.set_age(1);
    assert_eq!(log.take(), ["a", "b", "b", "d"]);
    drop(b);
    ann.set_age(2);
    assert_eq!(log.take(), ["a", "b", "d"]);
}

#[test]
fn a_class_property_can_be_observed() {
    static VOLUME: Ivar<u8> = Ivar::new(0);

    #[objc_class]
    struct Settings {
        base: Object,
    }

    #[objc_methods]
    impl Settings {
        #[class_method]
        pub fn volume(_class: Class) -> u8 {
            VOLUME.get()
        }

        #[class_method]
        pub fn set_volume(_class: Class, volume: u8) {
            VOLUME.set(volume);
        }
    }

    let class = Class::of::<Settings>();
    let (log, _guard) = watch(&class, "volume");
    class.perform::<()>(sel!(set_volume:), (4u8,)).unwrap();
    assert_eq!(log.take(), ["0 -> 4"]);
}

#[test]
fn a_key_that_cannot_be_read_cannot_be_observed() {
    fn error(object: &Object, key: impl Observable) -> KeyError {
        object.observe(key, |_| ()).unwrap_err()
    }

    let ann = person("Ann");
    assert!(matches!(error(&ann, "aeg"), KeyError::Undefined { .. }));
    assert!(matches!(error(&ann, "secret"), KeyError::Undefined { .. }));
    assert!(matches!(error(&ann, "aeg".without_values()), KeyError::Undefined { .. }));
    assert!(matches!(error(&ann, "age."), KeyError::Malformed(_)));
    assert!(matches!(error(&ann, key!(Child.age)), KeyError::WrongClass { .. }));
    assert!(matches!(error(&Person::default(), "age"), KeyError::Send(_)));
}

#[test]
fn an_observer_and_two_interceptions_come_and_go_in_any_order() {
    const ORDERS: [[usize; 3]; 6] =
        [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    const LABELS: [&str; 3] = ["first hook", "observer", "second hook"];

    let log = Arc::<Log>::default();
    let add = |ann: &Person, label: &'static str| -> Box<dyn Send> {
        if label == "observer" {
            return Box::new(ann.observe(key!(Person.age), marker(&log, label)).unwrap());
        }
        let log = Arc::clone(&log);
        let hook = imp!(|_: &Person, age: u8| {
            log.push(label);
            original!(age)
        });
        Box::new(ann.intercept(sel!(set_age:), hook).unwrap())
    };
    for (adding, removing) in ORDERS.iter().flat_map(|a| ORDERS.map(|b| (a, b))) {
        let (ann, bob) = (person("Ann"), person("Bob"));
        let mut guards = Vec::from(adding.map(|at| (LABELS[at], add(&ann, LABELS[at]))));
        for (age, removed) in (1..).zip([None].into_iter().chain(removing.map(Some))) {
            guards.retain(|(label, _)| removed.is_none_or(|at| LABELS[at] != *label));
            ann.set_age(age);
            let mut fired = log.take();
            fired.sort();
            let left = LABELS.into_iter().filter(|it| guards.iter().any(|(label, _)| label == it));
            assert_eq!(fired, left.collect::<Vec<_>>());
            bob.set_age(age);
            assert_eq!((log.take().len(), ann.age(), bob.age()), (0, age, age));
            assert_eq!(ann.class(), Class::of::<Person>());
            assert!(
                ann.downcast_ref::<Person>().is_some() && ann.downcast_ref::<Child>().is_none()
            );
        }
    }
}
