//! Keys that cannot exist or cannot be observed, and the errors that say so.

use std::error::Error;

use objc_core::prelude::*;
use objc_core::{CallError, KeyError, ValueError};

use crate::people::{Person, person, stand_in, watch};
use crate::support::{assert_mentions, panic_of};

#[objc_class]
#[derive(Default)]
pub struct Knight {
    base: Object,
    #[property]
    pub health: Ivar<u32>,
    #[property]
    pub shield: Ivar<u32>,
    #[property]
    pub luck: Ivar<u32>,
    #[property]
    pub faith: Ivar<u32>,
    #[property]
    pub squire: Ivar<Option<Id<Knight>>>,
    #[property]
    pub token: Ivar<Option<Id<Object>>>,
    #[property]
    pub diary: Ivar<Option<Id<Diary>>>,
    scars: Ivar<u32>,
}

#[objc_methods]
impl Knight {
    #[property]
    pub fn power(&self) -> u32 {
        self.health() + self.shield() + self.luck() + self.faith() + self.scars.get()
    }

    #[property]
    pub fn is_safe(&self) -> bool {
        self.shield() > 0
    }

    #[property]
    pub fn is_served(&self) -> bool {
        self.squire().is_some()
    }

    pub fn die(&self) -> bool {
        self.set_health(0);
        true
    }

    #[class_method]
    pub fn keys_affecting(_class: Class, key: &str) -> Vec<String> {
        match key {
            "power" => vec!["health".into(), "scars".into()],
            "is_safe" => vec!["sheild".into()],
            "is_served" => vec!["squire.helth".into()],
            _ => Vec::new(),
        }
    }
}

fn only_power(key: &str, depends_on: &str) -> Vec<String> {
    if key == "power" { vec![depends_on.into()] } else { Vec::new() }
}

#[objc_category(Lucky)]
impl Knight {
    #[class_method]
    pub fn keys_affecting(_class: Class, key: &str) -> Vec<String> {
        only_power(key, "luck")
    }
}

#[objc_category(Pious)]
impl Knight {
    #[class_method]
    pub fn keys_affecting(_class: Class, key: &str) -> Vec<String> {
        only_power(key, "faith")
    }
}

#[objc_class]
#[derive(Default)]
struct Paladin {
    base: Knight,
    #[property]
    pub aura: Ivar<u32>,
}

#[objc_methods]
impl Paladin {
    #[class_method]
    pub fn keys_affecting(_class: Class, key: &str) -> Vec<String> {
        only_power(key, "shield")
    }
}

#[objc_class]
#[derive(Default)]
pub struct Diary {
    base: Object,
}

#[objc_methods]
impl Diary {
    pub fn value_for_undefined_key(&self, _key: &str) -> Result<Value, KeyError> {
        Ok(Value::Nil)
    }
}

#[objc_class]
struct WeakProxy {
    base: Proxy,
    target: Weak<Person>,
}

impl Forward for WeakProxy {
    fn forwarding_target(&self, _: Sel) -> Option<Id<Object>> {
        self.target.upgrade().map(Id::upcast)
    }
}

fn knight() -> Id<Knight> {
    Id::new(Knight { health: 50.into(), ..Knight::default() })
}

fn subclass<T: ObjcClass>(name: &str) -> Class {
    ClassBuilder::new(name, Class::of::<T>()).unwrap().register().unwrap()
}

#[test]
fn a_method_that_is_no_property_is_refused_and_never_run() {
    let (knight, squire) = (knight(), knight());
    let refused = |outcome| matches!(outcome, Err(KeyError::NotObservable { .. }));
    assert!(refused(knight.observe(key!(Knight.die), |_| ())));
    assert!(refused(knight.observe("die".without_values(), |_| ())));
    assert!(refused(stand_in(&knight).observe("die", |_| ())));
    for next in [None, Some(squire.clone())] {
        knight.set_squire(next);
        for path in ["die", "die.health", "squire.die"] {
            assert!(refused(knight.observe_now(path, |_| ())), "{path}");
        }
    }
    assert_eq!((knight.health(), squire.health()), (50, 50));
}

#[test]
fn a_path_that_later_leads_to_such_a_method_does_not_run_it() {
    let (knight, other) = (knight(), knight());
    let (log, _guard) = watch(&knight, "token.die");
    knight.set_token(Some(Id::upcast(other.clone())));
    knight.set_token(None);
    assert_eq!((other.health(), log.take()), (50, vec!["nil".into()]));
}

#[test]
fn a_getter_from_run_time_is_not_run_until_its_setter_is() {
    let class = subclass::<Knight>("Errant");
    let flee = imp!(|it: &Knight| -> u32 { it.luck.update(|runs| std::mem::replace(runs, 1)) });
    class.add_method(sel!(flee), flee).unwrap();
    let errant = class.instantiate_with(Knight::default()).unwrap();
    let _guard = errant.observe("flee", |_| ()).unwrap();
    assert!(matches!(errant.observe_now("flee", |_| ()), Err(KeyError::NotObservable { .. })));
    assert_eq!(errant.luck(), 0);
}

#[test]
fn the_dependencies_of_classes_and_categories_add_up() {
    let class = subclass::<Paladin>("Templar");
    let more = imp!(|_: Class, key: &str| -> Vec<String> { only_power(key, "aura") });
    class.metaclass().add_method(sel!(keys_affecting:), more).unwrap();
    let templar = class.instantiate_with(Paladin::default()).unwrap();
    let (log, _guard) = watch(&templar, "power");
    for key in ["health", "shield", "luck", "faith", "aura"] {
        templar.set_value_for_key(key, 1.into()).unwrap();
    }
    templar.changing("scars", || templar.scars.set(1));
    assert_eq!(log.take(), ["0 -> 1", "1 -> 2", "2 -> 3", "3 -> 4", "4 -> 4", "4 -> 5"]);
}

#[test]
fn a_misspelled_dependency_is_an_error() {
    let error = knight().observe("is_safe", |_| ()).unwrap_err();
    assert_mentions(&error, &["keys_affecting", "\"is_safe\"", "\"sheild\"", "`shield`"]);
    assert!(matches!(error.source().unwrap().downcast_ref(), Some(KeyError::Undefined { .. })));
    assert_mentions(knight().observe("is_served", |_| ()).unwrap_err(), &["\"helth\""]);
}

#[test]
fn a_misspelled_manual_notice_panics_at_its_caller_and_changes_nothing() {
    let knight = knight();
    let panic = panic_of(|| knight.changing("helth", || knight.health.set(1)));
    assert_mentions(panic.message, &["\"helth\"", "did you mean `health`?"]);
    assert_eq!((panic.file.as_str(), knight.health()), (file!(), 50));
    assert_eq!(Id::<Diary>::default().changing("anything", || 1), 1);
    assert_eq!(Knight::default().changing("health", || 1), 1);
}

#[test]
fn a_key_after_nil_is_checked_against_the_declared_class() {
    let knight = knight();
    for path in ["squire.helth", "squire.squire.helth", "squire.helth.squire"] {
        assert_mentions(knight.value_for_key_path(path).unwrap_err(), &["\"helth\"", "`health`"]);
        assert_mentions(knight.set_value_for_key_path(path, 1.into()).unwrap_err(), &["\"helth\""]);
        assert_mentions(knight.observe(path, |_| ()).unwrap_err(), &["\"helth\""]);
    }
    let read_only = knight.set_value_for_key_path("squire.power", 1.into());
    assert!(matches!(read_only, Err(KeyError::NotSettable { .. })));
    let too_far = knight.value_for_key_path("squire.health.luck");
    assert!(matches!(too_far, Err(KeyError::NotAnObject { key }) if key == "health"));
}

#[test]
fn a_key_after_nil_may_be_a_subclasses_or_any_that_a_class_takes() {
    let knight = knight();
    for path in ["squire.aura", "token.anything.at_all", "diary.anything.at_all"] {
        assert_eq!(knight.value_for_key_path(path).unwrap(), Value::Nil);
        knight.set_value_for_key_path(path, 1.into()).unwrap();
        drop(knight.observe(path, |_| ()).unwrap());
    }
}

#[test]
fn a_proxy_whose_target_has_died_gives_errors() {
    let ann = person("Ann");
    let proxy = Id::new(WeakProxy { base: Proxy::new(), target: Id::downgrade(&ann) });
    assert!(proxy.value_for_key("age").is_ok() && proxy.signature_for(sel!(age)).is_some());
    drop(ann);
    let outcomes = [
        proxy.value_for_key("age").map(drop),
        proxy.value_for_undefined_key("age").map(drop),
        proxy.value_for_key_path("friend.age").map(drop),
        proxy.set_value_for_key("age", 1.into()),
        proxy.set_value_for_undefined_key("age", 1.into()),
        proxy.set_nil_value_for_key("age"),
        proxy.set_value_for_key_path("friend.age", 1.into()),
        proxy.observe("age", |_| ()).map(drop),
        proxy.observe_now("friend.age", |_| ()).map(drop),
    ];
    for outcome in outcomes {
        assert!(matches!(outcome, Err(KeyError::Send(_))), "{outcome:?}");
    }
    assert!(proxy.signature_for(sel!(age)).is_none() && proxy.call_by_name("age", &[]).is_err());
    assert_eq!(proxy.changing("age", || 1), 1);
}

#[test]
fn the_text_of_an_error_stays_as_it_was() {
    let class = subclass::<Knight>("Fickle");
    let fickle = class.instantiate().unwrap();
    let errors = || -> [Box<dyn Error>; 4] {
        [
            fickle.call_by_name("jumps", &[]).unwrap_err().into(),
            fickle.value_for_key("jumps").unwrap_err().into(),
            fickle.set_value_for_key("jump", 1.into()).unwrap_err().into(),
            Value::from(fickle.clone()).to::<u8>().unwrap_err().into(),
        ]
    };
    let texts = |errors: &[Box<dyn Error>; 4]| errors.each_ref().map(ToString::to_string);
    let (unread, before) = (errors(), texts(&errors()));
    class.add_method(sel!(jump), imp!(|_: &Knight| -> u8 { 1 })).unwrap();
    class.add_method(sel!(description), imp!(|_: &Knight| -> String { "new".into() })).unwrap();
    assert_eq!(texts(&unread), before);
    assert_mentions(&errors()[0], &["did you mean `jump`?"]);
}

#[test]
fn a_value_that_does_not_fit_is_the_source() {
    let by_name: CallError = knight().call_with_text("set_luck", &["much"]).unwrap_err();
    let by_key = knight().set_value_for_key("luck", "much".into()).unwrap_err();
    assert!(by_name.source().unwrap().is::<ValueError>());
    assert!(by_key.source().unwrap().is::<ValueError>());
}
