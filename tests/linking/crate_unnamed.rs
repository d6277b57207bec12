//! A dependency that the program never names is not linked, and its categories are absent.

use objc_core::prelude::*;
use zoo::{Dog, Pet};

#[test]
fn the_error_for_a_missing_category_says_how_to_link_it() {
    let error = try_msg_send![Id::new(Dog::default()), roll_over: 2u32 => String].unwrap_err();
    let text = error.to_string();
    assert!(text.starts_with("-[Dog roll_over:]: unrecognized selector"), "{text}");
    assert!(text.contains("`use that_crate as _;`"), "{text}");
}

#[test]
fn its_loads_and_adoptions_are_absent_too() {
    assert!(!Class::of::<Dog>().adopts(Protocol::of::<dyn Pet>()));
    assert_eq!(zoo::loads(), ["Mammal", "Dog", "Sleep"]);
}
