//! A bundle is a patch, with whatever its loads install.

use std::{fs, slice, thread};

use api::{Animal, Dog, Parrot, during, events, log, mascot};
use objc_core::prelude::*;
use objc_core::{Bundle, BundleErrorKind, Patch};

use crate::support::{assert_mentions, in_own_process};
use crate::workshop::{Workshop, open};

/// All that the plug-in `armor` changes.
fn state() -> String {
    let (animal, dog) = (Id::new(Animal::default()), Id::new(Dog::default()));
    events();
    mascot().set_age(mascot().age() + 1);
    let kingdom: String = msg_send![animal.class(), kingdom];
    let has = |selector| animal.responds_to(selector).then(|| selector.to_string());
    let class = |name| Class::named(name).ok().map(|class| class.to_string());
    let parts = [
        Some(animal.hit(40).to_string()),
        Some(dog.sound()),
        Some(Id::new(Parrot::default()).sound()),
        Some(kingdom),
        Some(mascot().speak()),
        try_msg_send![animal, build => u32].ok().map(|build| format!("build {build}")),
        try_msg_send![mascot(), cheer => String].ok(),
        has(sel!(creak)),
        dog.class().protocols().pop().map(|it| it.to_string()),
        animal.class().categories().pop().map(|it| it.about().name.to_owned()),
        class("Golem"),
        class("Knight"),
        class("Squire"),
    ];
    Vec::from_iter(parts.into_iter().flatten().chain(events())).join(", ")
}

const WITHOUT: &str = "40, ..., ......, animals, Animal says ...";
const FIRST: &str = "120, (...)+1, (...), animals+1, Animal says (...)+1, build 1, cheer 1, \
                     creak, Pet, Armor, Golem, Knight, Squire, birthday 1";
const SECOND: &str = "210, (...)+2, (...), animals+2, Animal says (...)+2, build 2, cheer 2, \
                      Pet, Armor, Golem, Knight, birthday 2";

#[test]
fn each_build_replaces_the_last_whole_and_removal_leaves_nothing() {
    in_own_process(|| {
        let workshop = Workshop::new();
        assert_eq!(state(), WITHOUT);
        let old_file = workshop.path("old");
        fs::copy(workshop.plugin("armor", &[]), &old_file).unwrap();
        let first = open(&old_file).unwrap();
        assert_eq!(state(), FIRST);
        let [golem, knight] =
            ["Golem", "Knight"].map(|name| Class::named(name).unwrap().instantiate().unwrap());
        assert_eq!(msg_send![golem, step => u32], 1);

        open(workshop.plugin("armor", &["--cfg=second"])).unwrap();
        assert_eq!(state(), SECOND);
        assert_eq!((msg_send![golem, step => u32], msg_send![knight, rank => u32]), (3, 20));
        assert!(!knight.responds_to(sel!(joust)));
        assert!(!first.remove());

        let third = open(&old_file).unwrap();
        assert_eq!(state(), FIRST);
        assert!(third.remove());
        assert_eq!(state(), WITHOUT);
        assert!(Bundle::all().is_empty() && Patch::all().is_empty());
        assert_eq!(msg_send![knight, rank => u32], 10);

        open(&old_file).unwrap();
        assert_eq!(state(), FIRST);
        assert!(Patch::remove("armor"));
        assert_eq!(state(), WITHOUT);
    });
}

#[test]
fn a_panic_in_a_load_leaves_what_was_there() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let broken = workshop.path("broken");
        fs::copy(workshop.plugin("armor", &["--cfg=second", "--cfg=panicking"]), &broken).unwrap();
        let error = open(&broken).unwrap_err();
        assert_mentions(&error, &["the forge is cold", "the bundle `armor` was undone"]);
        assert_eq!(state(), WITHOUT);

        let first = open(workshop.plugin("armor", &[])).unwrap();
        let knight = Class::named("Knight").unwrap().instantiate().unwrap();
        let error = open(&broken).unwrap_err();
        let BundleErrorKind::LoadPanicked { bundle, .. } = error.kind() else { panic!("{error}") };
        assert!(first.is_open() && !bundle.is_open());
        assert_eq!(state(), FIRST);
        assert_eq!(msg_send![knight, rank => u32], 10);
        assert!(knight.responds_to(sel!(joust)));
        assert_eq!(Bundle::all(), slice::from_ref(&first));

        first.remove();
        assert_eq!(state(), WITHOUT);
    });
}

#[test]
fn during_a_reload_a_method_has_the_hook_of_one_build() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let animal = Id::new(Animal::default());
        open(workshop.plugin("armor", &[])).unwrap();
        let second = workshop.plugin("armor", &["--cfg=second"]);
        thread::scope(|scope| {
            let opener = scope.spawn(|| open(second).unwrap());
            while !opener.is_finished() {
                // The wrapper is of either build, and so is the interception.
                let hit = animal.hit(40);
                assert!([120, 220, 210].contains(&hit), "{hit}");
            }
        });
        assert_eq!(animal.hit(40), 210);
    });
}

#[test]
fn what_a_load_merely_sets_off_outlasts_the_bundle() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let parrot = Class::named("Parrot").unwrap();
        parrot.set_initialize(|class| {
            class.add_method(sel!(fly), imp!(|_: &Parrot| {})).unwrap();
            log(&format!("{:?}", Bundle::loading()));
        });
        during("installed", || log(Bundle::loading().unwrap().name()));
        open(workshop.plugin("armor", &[])).unwrap().remove();
        assert_eq!(events(), ["None", "installed", "armor"]);
        assert!(parrot.instances_respond_to(sel!(fly)));
    });
}

#[test]
fn the_stated_order_decides_between_two_bundles_whichever_is_opened_first() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let dog = Id::new(Dog::default());
        let farm = open(workshop.plugin("farm", &[])).unwrap();
        open(workshop.plugin("zoo", &[])).unwrap();
        assert_eq!(dog.sound(), "moo");
        let patches = dog.class().method(sel!(sound)).unwrap().patches();
        assert_eq!(Vec::from_iter(patches.iter().map(|it| it.patch)), ["farm", "zoo"]);

        farm.remove();
        assert_eq!(dog.sound(), "grr");
        let error = open(workshop.plugin("farm", &["--cfg=unordered"])).unwrap_err();
        assert_mentions(error, &["`farm` and `zoo` both replace -[Animal sound]"]);
        assert!(Class::named("Cow").is_err());
    });
}
