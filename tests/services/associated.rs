use objc_core::prelude::*;

use crate::people::{Person, counted, person, watch};
use crate::support::{DropCounter, DropToken, Log};

static NOTE: AssociatedKey<&str> = AssociatedKey::new();
static OTHER_NOTE: AssociatedKey<&str> = AssociatedKey::new();
static TOKEN: AssociatedKey<DropToken> = AssociatedKey::new();
static FIRST: AssociatedKey<OnDrop> = AssociatedKey::new();
static SECOND: AssociatedKey<OnDrop> = AssociatedKey::new();

struct OnDrop(Box<dyn Fn() + Send + Sync>);

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.0();
    }
}

fn on_drop(run: impl Fn() + Send + Sync + 'static) -> OnDrop {
    OnDrop(Box::new(run))
}

#[test]
fn a_value_belongs_to_one_object_and_one_key() {
    let (ann, bob) = (person("Ann"), person("Bob"));
    ann.set_associated(&NOTE, "tall");
    assert_eq!(ann.associated(&NOTE), Some("tall"));
    assert_eq!((ann.associated(&OTHER_NOTE), bob.associated(&NOTE)), (None, None));
    assert_eq!(ann.remove_associated(&NOTE), Some("tall"));
    assert_eq!((ann.associated(&NOTE), bob.remove_associated(&NOTE)), (None, None));
}

#[test]
fn a_class_has_values_apart_from_its_instances_and_its_metaclass() {
    let class = Class::of::<Person>();
    class.set_associated(&NOTE, "mortal");
    assert_eq!(class.associated(&NOTE), Some("mortal"));
    assert_eq!(
        (person("Ann").associated(&NOTE), class.metaclass().associated(&NOTE)),
        (None, None)
    );
}

#[test]
fn a_category_keeps_state_in_place_from_any_thread() {
    static VISITS: AssociatedKey<u32> = AssociatedKey::new();

    #[objc_class]
    #[derive(Default)]
    struct Inn {
        base: Object,
    }

    #[objc_category(Visits)]
    impl Inn {
        pub fn visit(&self) {
            self.update_associated(&VISITS, |visits| *visits.get_or_insert(0) += 1);
        }
    }

    let inn = Id::<Inn>::default();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..500).for_each(|_| inn.visit()));
        }
    });
    assert_eq!(inn.associated(&VISITS), Some(2000));
}

#[test]
fn the_type_of_the_value_says_whether_it_owns() {
    static OWNED: AssociatedKey<Id<Person>> = AssociatedKey::new();
    static SEEN: AssociatedKey<Weak<Person>> = AssociatedKey::new();

    let (ann, drops) = (person("Ann"), DropCounter::new());
    ann.set_associated(&OWNED, counted(&drops));
    ann.set_associated(&SEEN, Id::downgrade(&counted(&drops)));
    assert_eq!((drops.count(), ann.associated(&SEEN).unwrap().upgrade()), (1, None));
    drop(ann);
    assert_eq!(drops.count(), 2);
}

#[test]
fn a_replaced_value_is_dropped_after_the_new_one_is_stored_and_may_use_associations() {
    let ann = person("Ann");
    let owner = ann.clone();
    let old = on_drop(move || {
        assert!(owner.update_associated(&FIRST, |new| new.is_some()));
        owner.set_associated(&NOTE, "replaced");
    });
    ann.set_associated(&FIRST, old);
    ann.set_associated(&FIRST, on_drop(|| ()));
    assert_eq!(ann.associated(&NOTE), Some("replaced"));
}

#[test]
fn values_are_readable_in_dealloc_and_dropped_after_all_fields() {
    static LOG: Log = Log::new();

    #[objc_class]
    struct Shell {
        base: Object,
        _field: OnDrop,
    }

    #[objc_class]
    struct Pearl {
        base: Shell,
        _field: OnDrop,
    }

    #[objc_methods]
    impl Shell {
        #[dealloc]
        fn last_words(&self) {
            LOG.push(self.associated(&NOTE).unwrap());
            self.set_associated(&SECOND, on_drop(|| LOG.push("value")));
        }
    }

    let base = Shell { base: Object::new(), _field: on_drop(|| LOG.push("base field")) };
    let pearl = Id::new(Pearl { base, _field: on_drop(|| LOG.push("sub field")) });
    pearl.set_associated(&NOTE, "dealloc");
    pearl.set_associated(&FIRST, on_drop(|| LOG.push("value")));
    drop(pearl);
    assert_eq!(LOG.take(), ["dealloc", "sub field", "base field", "value", "value"]);
}

#[test]
fn removing_all_detaches_every_value_before_dropping_any() {
    static LOG: Log = Log::new();

    let ann = person("Ann");
    for (key, other) in [(&FIRST, &SECOND), (&SECOND, &FIRST)] {
        let owner = ann.clone();
        let look = move || LOG.push(owner.with_associated(other, |it| it.is_some()).to_string());
        ann.set_associated(key, on_drop(look));
    }
    ann.remove_all_associated();
    assert_eq!(LOG.take(), ["false", "false"]);
}

#[test]
fn removing_all_leaves_observers_and_the_keys_usable() {
    let (ann, drops) = (person("Ann"), DropCounter::new());
    let (log, _guard) = watch(&ann, "age");
    for round in 1..=2 {
        ann.set_associated(&TOKEN, drops.token());
        ann.remove_all_associated();
        assert_eq!(drops.count(), round);
    }
    ann.set_age(1);
    assert_eq!(log.take(), ["0 -> 1"]);
}

#[test]
fn a_number_that_has_been_read_follows_every_kind_of_change() {
    static SCORE: AssociatedKey<u64> = AssociatedKey::new();
    let object = Id::new(Object::new());
    let read_twice = || [(); 2].map(|()| object.associated(&SCORE));

    object.set_associated(&SCORE, 1);
    assert_eq!(read_twice(), [Some(1); 2]);
    object.update_associated(&SCORE, |score| *score = score.map(|score| score + 1));
    assert_eq!(read_twice(), [Some(2); 2]);
    object.remove_all_associated();
    assert_eq!(read_twice(), [None; 2]);
    object.set_associated(&SCORE, 3);
    assert_eq!(read_twice(), [Some(3); 2]);
}

#[test]
fn a_number_never_goes_back_while_another_thread_raises_it() {
    const LAST: u64 = 20_000;
    static COUNT: AssociatedKey<u64> = AssociatedKey::new();
    let object = Id::new(Object::new());
    object.set_associated(&COUNT, 0);

    std::thread::scope(|scope| {
        let writer = scope.spawn(|| (1..=LAST).for_each(|n| object.set_associated(&COUNT, n)));
        let mut seen = 0;
        while !writer.is_finished() {
            let now = object.associated(&COUNT).unwrap();
            assert!(now >= seen, "{now} came after {seen}");
            seen = now;
        }
    });
    assert_eq!(object.associated(&COUNT), Some(LAST));
}
