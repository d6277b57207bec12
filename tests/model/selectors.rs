use std::collections::HashSet;
use std::thread;

use objc_core::SendErrorKind;
use objc_core::prelude::*;

use crate::family::untyped;

#[test]
fn a_literal_and_a_string_give_one_selector() {
    let name = ["move", "to", ""].join(":");
    assert_eq!(Sel::new(&name), sel!(move:to:));
    assert_eq!(sel!("move:to:"), sel!(move:to:));
}

#[test]
fn any_name_reads_back_unchanged() {
    for name in ["plain", "with:labels:", "", " spaced ", "größe:", "nul\0inside"] {
        assert_eq!(Sel::new(name).name(), name);
        assert_eq!(Sel::new(name).to_string(), name);
    }
}

#[test]
fn case_and_colons_count() {
    let selectors = [sel!(a), sel!(A), sel!(a:), sel!(a::), sel!(a:::), sel!(a::b:)];
    assert_eq!(selectors.map(Sel::name), ["a", "A", "a:", "a::", "a:::", "a::b:"]);
    assert_eq!(HashSet::from(selectors).len(), selectors.len());
}

#[test]
fn looking_a_name_up_does_not_register_it() {
    assert_eq!(Sel::lookup("first_seen_here"), None);
    assert_eq!(Sel::lookup("first_seen_here"), None);
    let registered = Sel::new("first_seen_here");
    assert_eq!(Sel::lookup("first_seen_here"), Some(registered));
}

#[test]
fn threads_that_intern_the_same_names_agree() {
    let intern = || (0..2000).map(|n| Sel::new(&format!("raced{n}"))).collect::<Vec<_>>();
    let [first, rest @ ..] = [(); 4].map(|()| thread::spawn(intern)).map(|it| it.join().unwrap());
    assert_eq!(first.iter().collect::<HashSet<_>>().len(), 2000);
    assert!(rest.iter().all(|selectors| *selectors == first));
}

#[test]
fn two_classes_may_give_one_selector_different_signatures() {
    #[objc_class]
    #[derive(Default)]
    struct Shoe {
        base: Object,
    }

    #[objc_methods]
    impl Shoe {
        fn size(&self) -> u32 {
            43
        }
    }

    #[objc_class]
    #[derive(Default)]
    struct Shirt {
        base: Object,
    }

    #[objc_methods]
    impl Shirt {
        fn size(&self) -> String {
            "XL".into()
        }
    }

    let as_number = |any: Id<Object>| try_msg_send![any, size => u32].map_err(|it| it.kind());
    for _ in 0..2 {
        assert_eq!(as_number(untyped::<Shoe>()), Ok(43));
        assert_eq!(msg_send![untyped::<Shirt>(), size => String], "XL");
        assert_eq!(as_number(untyped::<Shirt>()), Err(SendErrorKind::Mismatch));
    }
}

#[test]
fn a_selector_is_spelled_from_the_name_and_the_later_parameters() {
    #[objc_class]
    struct Spelling {
        base: Object,
    }

    #[objc_methods]
    impl Spelling {
        fn none(&self) {}
        fn one(&self, _first: u8) {}
        fn three(&self, _first: u8, _by: u8, r#in: u8) -> u8 {
            r#in
        }
        #[selector("custom::")]
        fn renamed(&self, _first: u8, _second: u8) {}
    }

    let methods = Class::of::<Spelling>().methods();
    let names: Vec<_> = methods.iter().map(|method| method.selector().name()).collect();
    assert_eq!(names, ["custom::", "none", "one:", "three:by:in:"]);
}

#[test]
fn a_setter_is_found_by_its_key_once_it_is_known() {
    assert_eq!(Sel::lookup_setter("tint"), None);
    let (with_two, bare) = (Sel::new("set_tint:alpha:"), Sel::new("set_tint"));
    assert_eq!(Sel::lookup_setter("tint"), None, "neither {with_two} nor {bare} is a setter");

    let setter = Sel::new("set_tint:");
    assert_eq!(Sel::lookup_setter("tint"), Some(setter));
}

#[test]
fn a_setter_is_found_by_its_key_as_soon_as_any_thread_has_its_selector() {
    let keys: Vec<_> = (0..5_000).map(|number| format!("raced{number}")).collect();
    let intern_all = || {
        for key in &keys {
            let setter = Sel::new(&format!("set_{key}:"));
            assert_eq!(Sel::lookup_setter(key), Some(setter));
        }
    };
    thread::scope(|scope| _ = [(); 2].map(|()| scope.spawn(intern_all)));
}
