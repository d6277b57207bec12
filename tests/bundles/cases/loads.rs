use std::sync::{Barrier, mpsc};
use std::thread;

use api::{Dog, Parrot, during, events, log};
use objc_core::prelude::*;
use objc_core::{Bundle, BundleErrorKind};

use crate::support::{assert_mentions, in_own_process, linger};
use crate::workshop::{Workshop, open};

const ZOO: [&str; 4] = ["Lion", "Cub", "Voices", "Agility"];
const FARM: [&str; 2] = ["Cow", "Barnyard"];

#[test]
fn the_hosts_loads_come_first_and_then_each_bundles_in_order() {
    in_own_process(|| {
        let workshop = Workshop::without_starting();
        open(workshop.plugin("zoo", &[])).unwrap();
        open(workshop.plugin("farm", &[])).unwrap();
        assert_eq!(events(), [&["Animal"][..], &ZOO, &FARM].concat());
    });
}

#[test]
fn a_bundle_opened_from_a_load_is_attached_at_once_and_its_loads_wait_their_turn() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let (zoo, farm) = (workshop.plugin("zoo", &[]), workshop.plugin("farm", &[]));
        let again = zoo.clone();
        during("Lion", move || {
            open(farm).unwrap();
            open(again).unwrap();
            log(&format!("opened {}", Class::named("Cow").unwrap()));
        });
        open(zoo).unwrap();
        assert_eq!(events(), [&["Lion", "opened Cow"], &ZOO[1..], &FARM].concat());
    });
}

#[test]
fn a_load_of_the_host_can_open_a_bundle() {
    in_own_process(|| {
        let workshop = Workshop::without_starting();
        let farm = workshop.plugin("farm", &[]);
        during("Animal", || log(open(farm).unwrap().name()));
        objc_core::load().unwrap();
        assert_eq!(events(), [["Animal", "farm"], FARM].concat());
    });
}

#[test]
fn threads_that_open_at_once_take_turns_and_return_after_the_loads() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let (zoo, farm) = (workshop.plugin("zoo", &[]), workshop.plugin("farm", &[]));
        during("Lion", linger);
        let start = Barrier::new(4);
        let open_together = |path| {
            start.wait();
            log(open(path).unwrap().name());
        };
        thread::scope(|scope| {
            for path in [&zoo, &farm, &zoo, &farm] {
                scope.spawn(|| open_together(path.clone()));
            }
        });

        let events = events();
        let at = |event| events.iter().position(|it| it == event).unwrap();
        assert!(at("Agility") < at("zoo") && at("Barnyard") < at("farm"), "{events:?}");
        let loads = Vec::from_iter(events.iter().filter(|it| !["zoo", "farm"].contains(&&***it)));
        assert!(loads == [&ZOO[..], &FARM].concat() || loads == [&FARM[..], &ZOO].concat());
        let mut counts = Vec::from_iter(Bundle::all().iter().map(|it| it.classes().len()));
        counts.sort_unstable();
        assert_eq!(counts, [1, 2]);
    });
}

#[test]
fn other_threads_cannot_use_a_bundles_class_before_its_loads_have_run() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let (sender, class) = mpsc::channel::<Class>();
        let user = thread::spawn(move || {
            log(&class.recv().unwrap().instantiate().unwrap().class().to_string().to_lowercase())
        });
        during("Lion", move || {
            // The loading thread's own use must not open the way for others.
            let cub = Class::named("Cub").unwrap();
            cub.instantiate().unwrap();
            sender.send(cub).unwrap();
            linger();
        });
        open(workshop.plugin("zoo", &[])).unwrap();
        user.join().unwrap();
        assert_eq!(events(), [&ZOO[..], &["cub"]].concat());
    });
}

#[test]
fn classes_that_are_in_use_stay_usable_during_the_loads() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let dog = Id::new(Dog::default());
        during("Agility", move || log(&thread::spawn(move || dog.speak()).join().unwrap()));
        open(workshop.plugin("zoo", &[])).unwrap();
        assert_eq!(events(), [&ZOO[..], &["Dog says grr"]].concat());
    });
}

#[test]
fn opening_from_an_initializer_that_a_load_waits_for_does_not_deadlock() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let (zoo, farm) = (workshop.plugin("zoo", &[]), workshop.plugin("farm", &[]));
        static STEP: Barrier = Barrier::new(2);
        Class::named("Parrot").unwrap().set_initialize(move |_| {
            STEP.wait();
            STEP.wait();
            linger();
            open(&farm).unwrap();
        });
        let initializer = thread::spawn(Class::of::<Parrot>);
        STEP.wait();
        during("Lion", || {
            STEP.wait();
            Class::of::<Parrot>();
        });
        open(zoo).unwrap();
        initializer.join().unwrap();
        assert_eq!(events(), [&ZOO[..], &FARM].concat());
    });
}

#[test]
fn a_panic_in_a_load_stops_the_loads_of_its_bundle_alone() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let (zoo, farm) =
            (workshop.plugin("zoo", &[]), workshop.plugin("farm", &["--cfg=panicking"]));
        during("Lion", move || drop(open(farm).unwrap()));
        let error = open(zoo).unwrap_err();
        assert_mentions(&error, &["`Cow`", "the barn is on fire", "the bundle `farm` was undone"]);
        let BundleErrorKind::LoadPanicked { bundle, .. } = error.kind() else { panic!("{error}") };
        assert_eq!(Bundle::all(), std::slice::from_ref(bundle));
        assert!(bundle.is_open() && Class::named("Cow").is_err());
        assert_eq!(events(), ZOO);
    });
}
