//! Names, key paths and arguments that come from outside the program.

use objc_core::limits::MAX_KEY_PATH;
use objc_core::prelude::*;
use objc_core::{KeyError, Type};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::calls::{Shop, shop};
use crate::people::{Person, person, watch};
use crate::support::watchdog;

/// Text made of the pieces that mean something, and of any characters.
fn text() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        ".", ".", ":", "::", " ", "\0", "\"", "set_", "r#", "boss", "boss.", "friend", "age",
        "name", "Person", "nil", "-", "1", "255", "1e999", "NaN", "true", "%", "é",
    ];
    let piece = prop_oneof![
        6 => select(PIECES).prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
    ];
    vec(piece, 0..4).prop_map(|pieces| pieces.concat())
}

/// The name of a real method, whole or as a keyword, or any text.
fn method_name() -> impl Strategy<Value = String> {
    let methods = Class::of::<Shop>().all_methods();
    let names = methods.iter().map(|method| method.selector().name());
    let names = names.flat_map(|name| [name, name.split(':').next().unwrap()]).map(String::from);
    prop_oneof![3 => select(names.collect::<Vec<_>>()), 1 => text()]
}

fn own_boss() -> Id<Person> {
    let ann = person("Ann");
    ann.set_boss(Some(ann.clone()));
    ann
}

/// Tries `name` wherever a name is taken, and returns the message of each error.
fn refusals(name: &str) -> [String; 9] {
    let ann = own_boss();
    [
        Class::named(name).unwrap_err().to_string(),
        ann.value_for_key(name).unwrap_err().to_string(),
        ann.set_value_for_key(name, 1.into()).unwrap_err().to_string(),
        ann.value_for_key_path(name).unwrap_err().to_string(),
        ann.observe(name, |_| ()).unwrap_err().to_string(),
        ann.call_by_name(name, &[]).unwrap_err().to_string(),
        ann.call_with_text("responds_to", &[name]).unwrap_err().to_string(),
        ann.call_with_text("is_kind_of", &[name]).unwrap_err().to_string(),
        ann.call_with_text("set_age", &[name]).unwrap_err().to_string(),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1984),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_lookup_finds_exactly_the_name_or_nothing(name in text()) {
        prop_assert!(Sel::lookup(&name).is_none_or(|selector| selector.name() == name));
        match Class::named(&name) {
            Ok(class) => prop_assert!([class.name(), class.path()].contains(&&*name)),
            Err(error) => prop_assert!(error.to_string().contains(&format!("{name:?}")), "{}", error),
        }
    }

    #[test]
    fn a_path_can_be_observed_exactly_if_it_can_be_read(path in text(), value in text()) {
        let ann = own_boss();
        let read = ann.value_for_key_path(&path).map(drop).map_err(|error| error.to_string());
        let observed = ann.observe(&path, |_| ()).map_err(|error| error.to_string());
        prop_assert_eq!(read.as_ref().err(), observed.as_ref().err());
        if let Err(error) = ann.set_value_for_key_path(&path, value.into()) {
            prop_assert_eq!(ann.name(), "Ann", "{}", error.to_string());
        }
    }

    #[test]
    fn a_call_succeeds_only_with_a_method_that_fits(name in method_name(), words in vec(text(), 0..4)) {
        let (shop, words) = (shop(), words.iter().map(String::as_str).collect::<Vec<_>>());
        let outcome = shop.call_with_text(&name, &words);
        let shown = format!("{outcome:?}");
        prop_assert!(outcome.is_err() || shop.find_call(&name, words.len()).is_ok(), "{}", shown);
    }

    #[test]
    fn what_a_type_parses_fits_that_type(text in text()) {
        let methods = [Class::of::<Shop>(), Class::of::<Person>()].map(Class::all_methods);
        let declared = methods.iter().flatten().flat_map(|method| method.signature().parameters());
        for &ty in declared.chain(&[Type::of::<char>(), Type::of::<u128>(), Type::of::<()>()]) {
            if let Ok(value) = ty.parse(&text) {
                prop_assert!(value.to_argument(ty).is_ok(), "{:?} as {}", value, ty);
            }
        }
    }

    #[test]
    fn a_number_that_converts_comes_back_the_same(bits: i128, shift in 0..128, float: f64) {
        let whole = bits >> shift;
        if let Ok(converted) = Value::from(whole).to::<f32>() {
            prop_assert_eq!(Value::from(converted).to(), Ok(whole));
        }
        prop_assert_eq!(Value::from(whole).to::<i32>().ok(), i32::try_from(whole).ok());
        if let Ok(converted) = Value::from(float).to::<i64>() {
            prop_assert_eq!(Value::from(converted).to(), Ok(float));
        }
    }
}

#[test]
fn an_unknown_name_is_named_in_the_error_and_interns_nothing() {
    let name = "never_heard_of";
    assert!(refusals(name).iter().all(|message| message.contains(name)));
    assert!(Protocol::named(name).is_none() && Class::of::<Person>().property(name).is_none());
    for spelling in [name.to_owned(), format!("{name}:"), format!("set_{name}:")] {
        assert_eq!(Sel::lookup(&spelling), None);
    }
    assert_eq!(Sel::with_keyword(name), []);
}

#[test]
fn a_huge_name_is_refused_without_quadratic_work() {
    watchdog(|| {
        for piece in ["a", "a:", "boss.", "9"] {
            let name = piece.repeat(300_000);
            assert!(refusals(&name).iter().all(|message| message.len() < name.len() + 300));
            assert_eq!(Sel::lookup(&name), None);
        }
    });
}

#[test]
fn a_key_path_works_up_to_its_limit_and_no_further() {
    let (ann, longest) = (own_boss(), "boss.".repeat(MAX_KEY_PATH - 1) + "age");
    let (log, _guard) = watch(&ann, &longest);
    ann.set_value_for_key_path(&longest, 1.into()).unwrap();
    assert_eq!(log.take(), ["0 -> 1"]);

    let too_long = format!("boss.{longest}");
    let _unread =
        ann.intercept(sel!(boss), imp!(|_: &Person| -> Option<Id<Person>> { panic!("read") }));
    assert!(matches!(ann.value_for_key_path(&too_long), Err(KeyError::TooLong)));
    assert!(matches!(ann.set_value_for_key_path(&too_long, 2.into()), Err(KeyError::TooLong)));
    assert!(matches!(ann.observe(&too_long, |_| ()), Err(KeyError::TooLong)));
}
