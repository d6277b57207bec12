//! A program that names a crate of categories gets them all, in one order, however it is built.

use objc_core::prelude::*;
use tricks as _;
use zoo::{Dog, Pet};

mod unused {
    use super::*;

    #[objc_category(Begging)]
    impl Dog {
        #[load]
        fn at_start() {
            zoo::loaded("Begging");
        }

        fn beg(&self) {}
    }
}

fn rex() -> Id<Dog> {
    let dog = Id::new(Dog::default());
    dog.set_name("Rex".into());
    dog
}

#[test]
fn categories_that_nothing_refers_to_add_their_methods() {
    let methods = Class::of::<Dog>().methods();
    let names: Vec<_> = methods.iter().map(|method| method.selector().to_string()).collect();
    assert_eq!(names, ["beg", "nickname", "roll_over:", "sleep", "sound"]);
}

#[test]
fn loads_run_in_one_order() {
    objc_core::load().unwrap();
    // Classes, superclass first; then categories, by their modules' paths.
    assert_eq!(zoo::loads(), ["Mammal", "Dog", "Begging", "Tricks", "Adoption", "Sleep"]);
}

#[test]
fn a_foreign_category_answers_untyped_sends() {
    assert_eq!(msg_send![rex(), roll_over: 2u32 => String], "Rex rolls over 2 times");
}

#[test]
fn a_category_adopts_a_foreign_protocol_for_a_foreign_class() {
    let pet = Id::downcast::<dyn Pet>(rex()).unwrap();
    assert_eq!((pet.nickname().as_str(), pet.is_spoiled()), ("little Rex", None));
}

#[test]
fn the_macros_work_where_the_dependency_is_renamed() {
    let (dog, (selector, body)) = (rex(), zoo::labelled_sound());
    let _guard = dog.intercept(selector, body).unwrap();
    assert_eq!(dog.sound(), "sound: woof...");
    assert!(msg_send![dog, sleep => bool]);
}
