//! One program that uses each part of the public surface.

use objc_core::prelude::*;

use crate::support::Log;

static LOG: Log = Log::new();

#[objc_class]
#[derive(Debug, Default)]
pub struct Animal {
    base: Object,
    #[property]
    pub name: Ivar<String>,
}

#[objc_methods]
impl Animal {
    #[load]
    fn at_start() {
        LOG.push("load");
    }

    #[initialize]
    fn at_first_use(class: Class) {
        LOG.push(format!("initialize {class}"));
    }

    #[init]
    fn ready(&self) {
        LOG.push("init");
    }

    #[dealloc]
    fn last_words(&self) {
        LOG.push("dealloc");
    }

    #[class_method]
    pub fn kingdom(class: Class) -> String {
        format!("{} is an animal", class.name())
    }

    pub fn sound(&self) -> String {
        "...".into()
    }

    pub fn speak(&self) -> String {
        format!("{}: {}", self.name(), self.sound())
    }
}

#[objc_class]
#[derive(Debug, Default)]
pub struct Dog {
    base: Animal,
}

#[objc_methods]
impl Dog {
    #[overrides]
    pub fn sound(&self) -> String {
        format!("woof{}", msg_send![super(self), sound])
    }

    pub fn fetch(&self, thing: &str, times: u32) -> usize {
        thing.len() * times as usize
    }

    #[selector("wagTail:")]
    pub fn wag(&self, speed: f64) {
        LOG.push(format!("wag {speed}"));
    }
}

#[objc_category(Tricks)]
impl Dog {
    pub fn growl(&self) -> String {
        "grr".into()
    }
}

#[objc_class]
pub struct Walker {
    base: Object,
    dog: Id<Dog>,
}

impl Forward for Walker {
    fn forwarding_target(&self, _selector: Sel) -> Option<Id<Object>> {
        Some(Id::upcast(self.dog.clone()))
    }
}

impl Resolve for Dog {
    fn resolve_instance_method(class: Class, selector: Sel) -> bool {
        selector == sel!(age) && class.add_method(selector, imp!(|_: &Dog| -> u32 { 3 })).is_ok()
    }
}

#[test]
fn the_whole_surface_works_together() -> Result<(), Box<dyn std::error::Error>> {
    let dog = Id::new(Dog::default());
    dog.set_name("Rex".into());
    assert_eq!(dog.speak(), "Rex: woof...");
    assert_eq!(msg_send![dog, fetch: "ball", times: 2], 8);
    msg_send![dog, wagTail: 1.5];
    assert_eq!(LOG.take(), ["load", "initialize Animal", "initialize Dog", "init", "wag 1.5"]);

    let any: Id<Object> = Class::named("Dog")?.instantiate()?;
    let length: usize = msg_send![any, fetch: "ball", times: 2u32];
    assert_eq!(length, 8);
    assert_eq!(msg_send![any, age => u32], 3);
    assert_eq!(msg_send![any, fetch: "ball", times: 2; fn(&str, u32) -> usize], 8);
    let speech: String = any.perform(Sel::new("speak"), ())?;
    assert_eq!(speech, ": woof...");
    let flight: Result<(), SendError> = try_msg_send![any, fly];
    assert!(flight.unwrap_err().to_string().starts_with("-[Dog fly]: unrecognized selector"));
    let silence: String = msg_send![None::<Id<Dog>>, speak];
    assert_eq!(silence, "");
    assert_eq!(Id::downgrade(&dog).upgrade().map(|dog| dog.speak()), Some(dog.speak()));
    let kingdom: String = msg_send![Class::named("Dog")?, kingdom];
    assert_eq!(kingdom, "Dog is an animal");

    let class = Class::of::<Dog>();
    assert!(any.class() == class && any.is_kind_of(Class::of::<Animal>()));
    assert!(any.responds_to(sel!(speak)));
    let same: Option<Id<Dog>> = any.downcast_ref::<Dog>().map(|dog| dog.to_id());
    assert_eq!(same.unwrap(), any);

    let walker = Id::new(Walker { base: Object::new(), dog: dog.clone() });
    assert_eq!(msg_send![walker, speak => String], "Rex: woof...");

    class.replace_method(sel!(sound), imp!(|_: &Dog| -> String { "yip".into() }))?;
    assert_eq!(dog.speak(), "Rex: yip");
    class.exchange_methods(sel!(sound), sel!(growl))?;
    assert_eq!([dog.sound(), dog.growl()], ["grr", "yip"]);
    let guard = class.intercept(
        sel!(fetch:times:),
        imp!(|_: &Dog, thing: &str, times: u32| -> usize { original!(thing, times + 1) }),
    )?;
    let mock = dog.intercept(sel!(sound), imp!(|_: &Dog| -> String { "mock".into() }))?;
    assert_eq!((dog.fetch("ball", 2), dog.sound()), (12, "mock".into()));
    assert_eq!(msg_send![any, sound => String], "grr");
    drop((guard, mock));
    assert_eq!((dog.fetch("ball", 2), dog.sound()), (8, "grr".into()));

    drop((dog, any, walker));
    assert_eq!(LOG.take(), ["init", "dealloc", "dealloc"]);
    Ok(())
}
