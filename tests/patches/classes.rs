//! Classes that a patch defines.

use objc_core::prelude::*;
use objc_core::{AppliedPatch, ClassError};

use crate::fixtures::{Subject, says, wraps};

fn define_counter(it: &Subject, step: u32) -> (Class, AppliedPatch) {
    let mut patch = it.patch("x");
    let class = patch.define_class(&it.name("Counter"), it.class).unwrap();
    let count = patch.add_ivar::<u32>(class, "count").unwrap();
    let next = imp!(move |this: &Object| -> u32 {
        let count = count.of(this).unwrap();
        count.update(|count| *count += step);
        count.get()
    });
    (class, patch.add_method(class, sel!(next), next).apply().unwrap())
}

#[test]
fn live_objects_keep_their_state_and_get_the_new_methods() {
    let it = Subject::new();
    let (class, _first) = define_counter(&it, 1);
    let counter = class.instantiate().unwrap();
    assert_eq!(msg_send![counter, next => u32], 1);
    let (again, _second) = define_counter(&it, 10);
    assert_eq!((again, Class::named(&it.name("Counter"))), (class, Ok(class)));
    assert_eq!(msg_send![counter, next => u32], 11);
    assert_eq!(Vec::from_iter(class.fields().iter().map(|it| it.about().name)), ["count"]);
}

#[test]
fn a_removed_class_cannot_be_found_and_leaves_its_name_free() {
    let it = Subject::new();
    let (class, guard) = define_counter(&it, 1);
    let counter = class.instantiate().unwrap();
    drop(guard);
    assert!(matches!(Class::named(class.name()), Err(ClassError::NotFound { .. })));
    assert!(it.class.subclasses().is_empty() && !Class::all().contains(&class));
    assert!(!counter.responds_to(sel!(next)));
    assert_eq!(msg_send![counter, a => String], "a");

    let other = ClassBuilder::new(class.name(), it.class).unwrap().register().unwrap();
    assert_eq!(Class::named(class.name()), Ok(other));
    assert!(it.patch("x").define_class(class.name(), it.class).is_err());
}

#[test]
fn a_class_has_objects_and_subclasses_before_its_patch_is_applied() {
    let it = Subject::new();
    let mut patch = it.patch("x");
    let parent = patch.define_class(&it.name("Parent"), it.class).unwrap();
    let child = patch.define_class(&it.name("Child"), parent).unwrap();
    let object = child.instantiate().unwrap();
    assert_eq!(msg_send![object, a => String], "a");
    assert!(Class::named(child.name()).is_err());

    it.class.replace_method(sel!(a), says("new")).unwrap();
    let patch = patch.add_method(child, sel!(a), wraps("child"));
    let _guard = patch.add_method(parent, sel!(a), wraps("parent")).apply().unwrap();
    assert_eq!(msg_send![object, a => String], "child(parent(new))");
}

#[test]
fn only_its_own_patch_defines_a_class_again_and_with_the_same_superclass() {
    let it = Subject::new();
    let mut early = it.patch("early");
    early.define_class(&it.name("Counter"), it.class).unwrap();
    let (class, guard) = define_counter(&it, 1);
    assert!(early.apply().is_err());

    let taken = ClassError::NameTaken(class.name().into());
    assert_eq!(it.patch("y").define_class(class.name(), it.class), Err(taken));
    assert!(it.patch("y").add_ivar::<u32>(class, "count").is_err());

    let reparent = || it.patch("x").define_class(class.name(), Class::of::<Object>());
    assert_eq!(reparent(), Err(ClassError::OtherSuperclass(class)));
    drop(guard);
    assert_ne!(reparent().unwrap(), class);
}
