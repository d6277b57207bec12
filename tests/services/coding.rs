use std::collections::HashMap;

use objc_core::KeyError;
use objc_core::prelude::*;

use crate::people::{Person, person, stand_in, watch};
use crate::support::assert_mentions;

/// Keeps undefined keys in a map, and takes a nil age for 0.
#[objc_class]
#[derive(Default)]
struct Record {
    base: Person,
    extras: Ivar<HashMap<String, Value>>,
}

#[objc_methods]
impl Record {
    pub fn value_for_undefined_key(&self, key: &str) -> Result<Value, KeyError> {
        Ok(self.extras.with(|extras| extras.get(key).cloned().unwrap_or_default()))
    }

    pub fn set_value_for_undefined_key(&self, key: &str, value: Value) -> Result<(), KeyError> {
        if value == Value::Bool(false) {
            return msg_send![super(self), set_value_for_undefined_key: key, value: value];
        }
        self.extras.update(|extras| extras.insert(key.to_owned(), value));
        Ok(())
    }

    pub fn set_nil_value_for_key(&self, key: &str) -> Result<(), KeyError> {
        self.set_value_for_key(key, 0.into())
    }
}

#[test]
fn a_key_means_its_getter_and_setter_messages() {
    let ann = person("Ann");
    let shout = imp!(|_: &Person| -> String { original!().to_uppercase() });
    let sign = imp!(|_: &Person, name: String| { original!(name + "!") });
    let _guards = [ann.intercept(sel!(name), shout), ann.intercept(sel!(set_name:), sign)];
    ann.set_value_for_key("name", "Bea".into()).unwrap();
    assert_eq!(ann.value_for_key("name").unwrap(), "BEA!".into());
}

#[test]
fn accessors_are_found_by_name_alone() {
    #[objc_class]
    #[derive(Default)]
    struct Lamp {
        base: Object,
        #[property(readonly)]
        pub watts: Ivar<u8>,
    }

    #[objc_methods]
    impl Lamp {
        pub fn is_lit(&self) -> bool {
            self.watts() > 0
        }

        pub fn set_watts(&self, watts: &u8) {
            self.watts.set(*watts);
        }
    }

    let lamp = Id::<Lamp>::default();
    lamp.set_value_for_key("watts", 60.into()).unwrap();
    assert_eq!(lamp.value_for_key("is_lit").unwrap(), true.into());
    assert!(matches!(lamp.value_for_key("lit"), Err(KeyError::Undefined { .. })));
}

#[test]
fn fields_private_accessors_and_actions_are_no_keys() {
    let ann = person("Ann");
    let get = |key| ann.value_for_key(key).unwrap_err();
    let set = |key| ann.set_value_for_key(key, 1.into()).unwrap_err();
    assert_mentions(get("token"), &["mark the field `#[property]`"]);
    assert_mentions(set("token"), &["mark the field `#[property]`"]);
    assert_mentions(get("secret"), &["`secret` is not `pub`"]);
    assert_mentions(set("rank"), &["`set_rank:` is not `pub`"]);
    assert_mentions(set("born"), &["read-only"]);
    assert_mentions(get("promote"), &["no accessor"]);
    assert_mentions(get("set_age:"), &["no accessor"]);
    assert_eq!(ann.rank(), 0);
}

#[test]
fn an_undefined_key_is_an_error_with_the_class_and_the_key() {
    let (ann, expected) = (person("Ann"), (Class::of::<Person>(), "naem".to_owned()));
    let error = ann.value_for_key("naem").unwrap_err();
    assert_mentions(&error, &["did you mean `name`?"]);
    let KeyError::Undefined { class, key, .. } = error else { panic!("{error}") };
    assert_eq!((class, key), expected);
    let error = ann.set_value_for_key("naem", 1.into()).unwrap_err();
    let KeyError::NotSettable { class, key, .. } = error else { panic!("{error}") };
    assert_eq!((class, key), expected);
}

#[test]
fn the_undefined_key_hooks_answer_after_the_accessors() {
    let record = Id::<Record>::default();
    record.set_value_for_key("mood", "calm".into()).unwrap();
    record.set_value_for_key("age", 3.into()).unwrap();
    assert_eq!(record.value_for_key("mood").unwrap(), "calm".into());
    assert_eq!((record.age(), record.extras.with(HashMap::len)), (3, 1));
}

#[test]
fn setting_an_undefined_key_notifies_once_unless_it_fails() {
    let record = Id::<Record>::default();
    let (log, _guard) = watch(&record, "mood");
    record.set_value_for_key("mood", 1.into()).unwrap();
    record.set_value_for_key("mood", false.into()).unwrap_err();
    assert_eq!(log.take(), ["nil -> 1"]);
}

#[test]
fn scalars_options_structs_and_objects_are_boxed_and_unboxed() {
    let (ann, bob) = (person("Ann"), person("Bob"));
    let values = [("age", 7.into()), ("height", 1.5.into()), ("boss", bob.clone().into())];
    for (key, value) in values {
        ann.set_value_for_key(key, Value::clone(&value)).unwrap();
        assert_eq!(ann.value_for_key(key).unwrap(), value);
    }
    ann.set_value_for_key("home", Value::new((3, 4))).unwrap();
    assert_eq!(ann.value_for_key("home").unwrap().to::<(i32, i32)>(), Ok((3, 4)));
    assert_eq!(
        (ann.age(), ann.height(), ann.boss(), ann.home()),
        (7, Some(1.5), Some(bob), (3, 4))
    );
}

#[test]
fn a_value_that_does_not_fit_changes_nothing() {
    let ann = person("Ann");
    let (log, _guard) = watch(&ann, "age");
    let unfit: [(_, Value); 7] = [
        ("age", 256.into()),
        ("age", (-1).into()),
        ("age", 0.5.into()),
        ("age", "1".into()),
        ("height", 1e39.into()),
        ("home", Value::new((1u8, 2u8))),
        ("friend", Id::new(Object::new()).into()),
    ];
    for (key, value) in unfit {
        assert!(matches!(ann.set_value_for_key(key, value), Err(KeyError::Value { .. })), "{key}");
    }
    assert_eq!((ann.age(), log.take().len()), (0, 0));
}

#[test]
fn nil_goes_to_a_hook_unless_the_type_can_be_nil() {
    let (ann, record) = (person("Ann"), Id::<Record>::default());
    ann.set_height(Some(1.0));
    ann.set_value_for_key("height", Value::Nil).unwrap();
    assert_eq!((ann.height(), ann.value_for_key("height").unwrap()), (None, Value::Nil));
    assert!(matches!(ann.set_value_for_key("age", Value::Nil), Err(KeyError::Nil { .. })));

    record.set_age(9);
    let (log, _guard) = watch(&record, "age");
    record.set_value_for_key("age", Value::Nil).unwrap();
    assert_eq!(log.take(), ["9 -> 0"]);
}

#[test]
fn a_path_goes_key_by_key_through_hooks_and_proxies() {
    let (record, bob) = (Id::<Record>::default(), person("Bob"));
    bob.set_friend(Some(person("Cy")));
    record.set_value_for_key("agent", stand_in(&bob).into()).unwrap();
    record.set_value_for_key_path("agent.friend.age", 4.into()).unwrap();
    assert_eq!(bob.friend().unwrap().age(), 4);
    assert_eq!(record.value_for_key_path(" agent . friend.name ").unwrap(), "Cy".into());
}

#[test]
fn nil_midway_gives_nil_and_sets_nothing() {
    let ann = person("Ann");
    assert_eq!(ann.value_for_key_path("friend.friend.age").unwrap(), Value::Nil);
    ann.set_value_for_key_path("friend.age", 4.into()).unwrap();
    assert_eq!((ann.age(), ann.friend()), (0, None));
}

#[test]
fn a_bad_path_is_an_error() {
    let ann = person("Ann");
    for path in ["", " ", ".", "name.", ".name", "friend..name"] {
        assert!(matches!(ann.value_for_key_path(path), Err(KeyError::Malformed(_))), "{path:?}");
    }
    assert!(matches!(ann.value_for_key_path("age.name"), Err(KeyError::NotAnObject { .. })));
}
