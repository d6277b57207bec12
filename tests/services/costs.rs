//! What is not used takes no memory.

use allocation_counter::measure;
use objc_core::prelude::*;

use crate::people::{person, watch};

#[test]
fn an_object_without_observers_or_associations_allocates_nothing() {
    static NOTE: AssociatedKey<u8> = AssociatedKey::new();

    let (plain, observed) = (person("Ann"), person("Bob"));
    let _observer = watch(&observed, "age");
    // The first round fills the caches.
    let round = |_| {
        let fresh = person("Cy");
        measure(|| {
            for object in [&plain, &fresh] {
                object.set_age(1);
                object.changing("age", || object.age.set(2));
                object.remove_all_associated();
                assert_eq!(
                    (object.associated(&NOTE), object.remove_associated(&NOTE)),
                    (None, None)
                );
            }
        })
    };
    assert_eq!((0..10).map(round).map(|it| it.count_total).min(), Some(0));
}

#[test]
fn unknown_names_leave_nothing_in_memory() {
    let ann = person("Ann");
    let round = |round| {
        measure(|| {
            let name = format!("unheard_of_{round}");
            assert!(Sel::lookup(&name).is_none() && Class::named(&name).is_err());
            assert!(ann.call_with_text(&name, &[&name]).is_err());
            assert!(ann.set_value_for_key_path(&name, 1.into()).is_err());
            assert!(ann.observe(&name, |_| ()).is_err());
        })
    };
    assert_eq!((0..10).map(round).map(|it| it.bytes_current).min(), Some(0));
}
