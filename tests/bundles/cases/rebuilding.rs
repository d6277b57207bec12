use std::fs;

use api::{Dog, events};
use objc_core::prelude::*;
use objc_core::{Bundle, BundleErrorKind};

use crate::support::{assert_mentions, in_own_process};
use crate::workshop::{Workshop, open};

fn milk(cow: &Object) -> String {
    msg_send![cow, milk]
}

#[test]
fn a_rebuilt_plugin_at_the_same_path_patches_the_program_and_can_be_rolled_back() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let dog = Id::new(Dog::default());
        let path = workshop.plugin("farm", &[]);
        let first = fs::read(&path).unwrap();
        open(&path).unwrap();
        assert_eq!(dog.sound(), "moo");

        open(workshop.plugin("farm", &["--cfg=second"])).unwrap();
        assert_eq!(dog.sound(), "baa");

        // Written in place, which would pull the code from under a host that had mapped this file.
        fs::write(&path, first).unwrap();
        assert_eq!(dog.sound(), "baa");
        open(&path).unwrap();
        assert_eq!(dog.sound(), "moo");
        assert_eq!(events(), ["Cow", "Barnyard"].repeat(3));
        assert_eq!(Bundle::all().len(), 3);
    });
}

#[test]
fn a_class_that_is_defined_again_keeps_its_identity_and_objects_and_gets_the_new_methods() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let first = open(workshop.plugin("farm", &[])).unwrap();
        let class = Class::named("Cow").unwrap();
        let old = class.instantiate().unwrap();
        assert_eq!(milk(&old), "1 litres");

        let second = open(workshop.plugin("farm", &["--cfg=second"])).unwrap();
        assert_eq!(first.classes(), second.classes());
        assert_eq!(Class::named("Cow"), Ok(class));
        assert!(Protocol::named("Livestock").is_some());
        assert_eq!(milk(&old), "11 litres");

        let new: Id<Object> = msg_send![old, calf];
        assert_eq!(new.class(), class);
        assert_eq!(msg_send![old, greet: new.clone() => String], "10 litres");
        assert_eq!(msg_send![new, greet: old.clone() => String], "21 litres");
    });
}

#[test]
fn a_class_that_comes_back_as_another_type_is_refused() {
    in_own_process(|| {
        let workshop = Workshop::new();
        open(workshop.plugin("farm", &[])).unwrap();
        let cow = Class::named("Cow").unwrap().instantiate().unwrap();
        for (change, cause) in [
            ("--cfg=other_field", "with other fields"),
            ("--cfg=other_superclass", "with another superclass"),
            ("--cfg=with_drop", "with no `Drop`"),
            ("-Cmetadata=2", "from another version"),
        ] {
            let error = open(workshop.plugin("farm", &["--cfg=second", change])).unwrap_err();
            assert!(matches!(error.kind(), BundleErrorKind::Conflict(_)), "{error}");
            assert_mentions(error, &["`farm::Cow` is already attached", cause, "farm.rs:"]);
        }
        assert_eq!(milk(&cow), "1 litres");
        assert_eq!(msg_send![cow, sound => String], "moo");
    });
}
