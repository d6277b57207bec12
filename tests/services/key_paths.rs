//! Observing values that depend on other keys and other objects.

use std::sync::Arc;

use objc_core::prelude::*;

use crate::people::{Person, counted, marker, person, stand_in, watch};
use crate::support::{DropCounter, watchdog};

#[objc_class]
#[derive(Default)]
struct Member {
    base: Person,
}

#[objc_methods]
impl Member {
    #[property]
    pub fn badge(&self) -> String {
        format!("{}{}", self.name(), self.age())
    }

    #[property]
    pub fn badge_length(&self) -> usize {
        self.badge().len()
    }

    #[property]
    pub fn total_age(&self) -> u8 {
        let next = self.friend().and_then(|friend| Id::downcast::<Self>(friend).ok());
        self.age() + next.map_or(0, |next| next.total_age())
    }

    #[class_method]
    pub fn keys_affecting(_class: Class, key: &str) -> Vec<String> {
        let keys: &[&str] = match key {
            "badge" => &["name", "age"],
            "badge_length" => &["badge", "name"],
            "total_age" => &["age", "friend.total_age"],
            "height" => &["home", "boss.height"],
            "home" => &["height", "home"],
            _ => &[],
        };
        keys.iter().map(ToString::to_string).collect()
    }
}

#[test]
fn a_dependent_key_hears_once_of_each_key_that_affects_it_however_indirectly() {
    let member = Id::<Member>::default();
    let (log, _guard) = watch(&member, key!(Member.badge_length));
    member.set_name("Ann".into());
    member.set_age(10);
    member.set_home((1, 1));
    member.changing("age", || member.age.set(100));
    assert_eq!(log.take(), ["1 -> 4", "4 -> 5", "5 -> 6"]);
}

#[test]
fn cycles_of_dependent_keys_and_of_objects_end() {
    watchdog(|| {
        let [a, b] = [(); 2].map(|()| Id::<Member>::default());
        a.set_boss(Some(Id::upcast(b.clone())));
        b.set_boss(Some(Id::upcast(a.clone())));
        let (log, _guard) = watch(&a, "height");
        b.set_home((1, 1));
        a.set_height(Some(2.0));
        assert_eq!(log.take(), ["nil -> nil", "nil -> 2.0"]);
    });
}

#[test]
fn a_key_can_depend_on_a_path_of_any_length() {
    let [a, b, c] = [(); 3].map(|()| Id::<Member>::default());
    let (log, _guard) = watch(&a, key!(Member.total_age));
    b.set_friend(Some(Id::upcast(c.clone())));
    a.set_friend(Some(Id::upcast(b.clone())));
    c.set_age(5);
    b.set_friend(None);
    c.set_age(6);
    assert_eq!(log.take(), ["0 -> 0", "0 -> 5", "5 -> 0"]);
}

#[test]
fn a_path_follows_the_new_object_and_not_the_old() {
    let [ann, bob, cy] = ["Ann", "Bob", "Cy"].map(person);
    ann.set_friend(Some(bob.clone()));
    let (log, _guard) = watch(&ann, "friend.age");
    bob.set_age(1);
    ann.set_friend(Some(cy.clone()));
    bob.set_age(2);
    cy.set_age(3);
    ann.set_friend(None);
    cy.set_age(4);
    ann.set_friend(Some(bob.clone()));
    bob.set_age(5);
    assert_eq!(log.take(), ["0 -> 1", "1 -> 0", "0 -> 3", "3 -> nil", "nil -> 2", "2 -> 5"]);
}

#[test]
fn a_path_that_passes_one_key_twice_notifies_once() {
    let ann = person("Ann");
    ann.set_boss(Some(ann.clone()));
    let (log, _guard) = watch(&ann, "boss.boss.age");
    ann.set_age(1);
    ann.set_boss(None);
    assert_eq!(log.take(), ["0 -> 1", "1 -> nil"]);
}

#[test]
fn a_path_observer_keeps_its_turn_when_it_moves_to_another_object() {
    let (ann, bob, log) = (person("Ann"), person("Bob"), Arc::default());
    let _older = ann.observe("friend.age", marker(&log, "older")).unwrap();
    let _newer = bob.observe("age", marker(&log, "newer")).unwrap();
    ann.set_friend(Some(bob.clone()));
    bob.set_age(1);
    assert_eq!(log.take(), ["older", "older", "newer"]);
}

#[test]
fn a_path_keeps_no_object_alive() {
    let (ann, drops) = (person("Ann"), DropCounter::new());
    let boss = counted(&drops);
    ann.set_boss(Some(boss.clone()));
    let (log, _guard) = watch(&ann, "boss.age");
    drop(boss);
    assert_eq!(drops.count(), 1);
    ann.set_boss(Some(ann.clone()));
    assert_eq!(log.take(), ["nil -> 0"]);
}

#[test]
fn observing_a_proxy_hears_of_changes_to_its_target() {
    let member = Id::<Member>::default();
    let proxy = stand_in(&stand_in(&member));
    let (log, _guard) = watch(&proxy, "badge_length");
    member.set_age(10);
    proxy.set_value_for_key_path("age", 100.into()).unwrap();
    assert_eq!(log.take(), ["1 -> 2", "2 -> 3"]);
}
