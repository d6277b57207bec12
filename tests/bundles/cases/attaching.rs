use std::fs;

use api::{Animal, Dog, Parrot, Pet, events};
use objc_core::Bundle;
use objc_core::prelude::*;

use crate::support::in_own_process;
use crate::workshop::{Workshop, open};

#[test]
fn classes_are_found_by_name_and_extend_the_hosts() {
    in_own_process(|| {
        let workshop = Workshop::new();
        assert!(Class::named("Cub").is_err());
        let bundle = open(workshop.plugin("zoo", &[])).unwrap();

        let [cub, lion] = ["Cub", "zoo::Lion"].map(|name| Class::named(name).unwrap());
        assert_eq!(lion.superclass(), Some(Class::of::<Animal>()));
        let object = cub.instantiate().unwrap();
        assert_eq!(object.downcast_ref::<Animal>().unwrap().speak(), "Cub says GRR");

        assert_eq!((bundle.name(), bundle.classes()), ("zoo", &[cub, lion][..]));
        let categories =
            bundle.categories().iter().map(|(class, it)| (class.name(), it.about().name));
        assert_eq!(Vec::from_iter(categories), [("Dog", "Agility"), ("Animal", "Voices")]);
    });
}

#[test]
fn categories_reach_live_objects_subclasses_and_the_class_side_through_warm_caches() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let (animal, dog) = (Id::new(Animal::default()), Id::new(Dog::default()));
        let parrot = Id::new(Parrot::default());
        let any: Id<Object> = Id::upcast(dog.clone());
        let sounds = || [animal.sound(), dog.sound(), msg_send![any, sound], parrot.sound()];
        let kingdoms = || -> [String; 2] {
            [Class::of::<Animal>(), Class::of::<Dog>()].map(|class| msg_send![class, kingdom])
        };
        let legs = || (any.responds_to(sel!(legs)), try_msg_send![any, legs => u32].ok());
        let is_pet = || any.conforms_to(Protocol::of::<dyn Pet>());
        for _ in 0..3 {
            assert_eq!(sounds(), ["...", "...", "...", "......"]);
            assert_eq!(dog.speak(), "Dog says ...");
            assert_eq!(kingdoms(), ["animals"; 2]);
            assert_eq!((legs(), is_pet()), ((false, None), false));
        }

        open(workshop.plugin("zoo", &[])).unwrap();
        assert_eq!(sounds(), ["grr", "grr", "grr", "grrgrr"]);
        assert_eq!(dog.speak(), "Dog says grr");
        assert_eq!(kingdoms(), ["zoo animals"; 2]);
        assert_eq!((legs(), is_pet()), ((true, Some(4)), true));
    });
}

#[test]
fn an_interception_stays_on_top_of_a_bundles_category() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let dog = Id::new(Dog::default());
        let loudly = imp!(|_: &Animal| -> String { original!() + "!" });
        let guard = Class::of::<Animal>().intercept(sel!(sound), loudly).unwrap();
        assert_eq!(dog.sound(), "...!");
        open(workshop.plugin("zoo", &[])).unwrap();
        assert_eq!(dog.sound(), "grr!");
        drop(guard);
        assert_eq!(dog.sound(), "grr");
    });
}

#[test]
fn opening_a_bundle_again_does_nothing() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let dog = Id::new(Dog::default());
        let path = workshop.plugin("zoo", &[]);
        let bundles = [open(&path).unwrap(), open(workshop.plugin("farm", &[])).unwrap()];
        assert_eq!(dog.sound(), "moo");
        events();

        fs::copy(&path, workshop.path("twin")).unwrap();
        assert_eq!(open(&path).unwrap(), bundles[0]);
        assert_eq!(open(workshop.path("twin")).unwrap().path(), path);
        assert_eq!(dog.sound(), "moo");
        assert!(events().is_empty());
        assert_eq!(Bundle::all(), bundles);
    });
}

#[test]
fn an_optimized_and_stripped_plugin_keeps_its_stamp() {
    in_own_process(|| {
        open(Workshop::new().plugin("zoo", &["-O", "-Cstrip=symbols"])).unwrap();
        assert_eq!(Id::new(Dog::default()).sound(), "grr");
    });
}

#[test]
#[cfg(unix)]
fn no_copy_is_left_behind() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let path = workshop.plugin("zoo", &[]);
        open(&path).unwrap();
        let files = fs::read_dir(workshop.path("")).unwrap().map(|entry| entry.unwrap().path());
        assert_eq!(Vec::from_iter(files), [path]);
    });
}
