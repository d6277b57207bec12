use std::thread;

use objc_core::SendErrorKind;
use objc_core::prelude::*;

use crate::family::{Base, Leaf, Sibling, Sub, untyped};

#[test]
fn a_send_runs_the_nearest_method_of_the_real_class() {
    let objects: [Id<Base>; 4] = [
        Id::new(Base::default()),
        Id::upcast(Id::new(Sub::default())),
        Id::upcast(Id::new(Leaf::default())),
        Id::upcast(Id::new(Sibling::default())),
    ];
    let titles = ["base", "sub of base", "sub of base", "base"];
    for (object, title) in objects.iter().zip(titles).cycle().take(8) {
        assert_eq!(object.title(), title);
        assert_eq!(Base::title(object), title);
        assert_eq!(msg_send![object, title], title);
        assert_eq!(msg_send![object.as_object(), title => String], title);
        assert_eq!(object.perform::<String>(sel!(title), ()).unwrap(), title);
    }
}

#[test]
fn super_starts_above_the_class_where_it_is_written() {
    assert_eq!(Id::new(Leaf::default()).title(), "sub of base");
}

#[test]
fn sends_to_self_inside_a_super_send_reach_the_overrides() {
    assert_eq!(Id::new(Sub::default()).introduce_as_base(), "I am sub of base");
}

#[test]
fn super_in_a_class_method_keeps_the_receiving_class() {
    assert_eq!(msg_send![Class::of::<Leaf>(), lineage => String], "Sub, Base for Leaf");
    assert_eq!(Sub::lineage(Class::of::<Leaf>()), "Sub, Base for Leaf");
}

#[objc_class]
#[derive(Default)]
struct Climber {
    base: Base,
}

#[objc_methods]
impl Climber {
    fn super_is_member_of(&self, class: Class) -> bool {
        msg_send![super(self), is_member_of: class]
    }

    fn only_here(&self) -> Result<(), SendError> {
        try_msg_send![super(self), only_here]
    }

    #[class_method]
    fn super_description(class: Class) -> String {
        msg_send![super(class), description]
    }
}

#[test]
fn a_super_send_does_not_change_the_class_of_self() {
    let climber = Id::new(Climber::default());
    assert!(climber.super_is_member_of(Class::of::<Climber>()));
    assert!(!climber.super_is_member_of(Class::of::<Base>()));
}

#[test]
fn super_in_a_class_method_reaches_the_instance_methods_of_the_root() {
    assert_eq!(Climber::super_description(Class::of::<Climber>()), "Climber");
}

#[test]
fn a_super_send_that_misses_fails_on_the_real_receiver() {
    let error = Id::new(Climber::default()).only_here().unwrap_err();
    assert_eq!(error.kind(), SendErrorKind::Unrecognized);
    assert_eq!(error.class(), Some(Class::of::<Climber>()));
}

#[test]
fn perform_is_a_plain_send() {
    let object = untyped::<Sub>();
    assert_eq!(object.perform::<u64>(Sel::new("add:"), (2u64,)).unwrap(), 2);
    assert_eq!(object.perform::<String>(sel!(repeat:times:), ("ab", 2usize)).unwrap(), "abab");
    let lineage = object.class().perform::<String>(sel!(lineage), ());
    assert_eq!(lineage.unwrap(), "Sub, Base for Sub");
    let error = object.perform::<u64>(sel!(add:), ()).unwrap_err();
    assert_eq!(error.kind(), SendErrorKind::Mismatch);
}

#[test]
fn a_body_gets_the_receiver_and_the_selector() {
    let body = imp!(|object: &Base| -> (Id<Base>, Sel) { (object.to_id(), current_selector!()) });
    let object = Id::new(Base::default());
    let seen: (Id<Base>, Sel) = body.call(&object, sel!(anything), ()).unwrap();
    assert_eq!(seen, (object, sel!(anything)));
}

#[test]
fn an_implementation_can_be_called_later_without_dispatch() {
    let body = Class::of::<Base>().implementation(sel!(title)).unwrap();
    let title = thread::spawn(move || body.call::<String>(&untyped::<Sub>(), sel!(title), ()));
    assert_eq!(title.join().unwrap().unwrap(), "base");

    let body = Class::of::<Base>().metaclass().implementation(sel!(lineage)).unwrap();
    let lineage = body.call::<String>(&Class::of::<Sub>(), sel!(lineage), ());
    assert_eq!(lineage.unwrap(), "Base for Sub");
}

#[test]
fn an_implementation_checks_its_receiver_and_its_types() {
    let (class, selector) = (Class::of::<Sub>(), sel!(title));
    let kind = |outcome: Result<String, SendError>| outcome.unwrap_err().kind();
    let body = class.implementation(selector).unwrap();
    assert_eq!(kind(body.call(&untyped::<Sibling>(), selector, ())), SendErrorKind::WrongClass);
    assert_eq!(kind(body.call(&class, selector, ())), SendErrorKind::WrongClass);
    assert_eq!(kind(body.call(&Sub::default(), selector, ())), SendErrorKind::Detached);
    assert_eq!(kind(body.call(&untyped::<Sub>(), selector, (1,))), SendErrorKind::Mismatch);

    let body = class.metaclass().implementation(sel!(lineage)).unwrap();
    assert_eq!(kind(body.call(&untyped::<Sub>(), sel!(lineage), ())), SendErrorKind::WrongClass);
}

#[test]
fn a_missing_method_has_no_implementation() {
    assert!(Class::of::<Sub>().implementation(sel!(missing)).is_none());
    assert!(Class::of::<Sub>().method(sel!(missing)).is_none());
}

#[test]
fn one_generic_call_site_checks_each_of_its_instances() {
    fn add<T: 'static>(object: &Object, amount: T) -> Option<u64> {
        try_msg_send![object, add: amount => u64].ok()
    }

    let object = untyped::<Base>();
    assert_eq!(
        [add(&object, 1u64), add(&object, 1i64), add(&object, 1u64)],
        [Some(1), None, Some(2)]
    );
}

#[test]
fn threads_that_fill_one_cache_together_each_get_the_right_method() {
    #[objc_class]
    #[derive(Default)]
    struct Crowded {
        base: Sub,
    }

    let object = untyped::<Crowded>();
    let work = || {
        for n in 0..300 {
            assert!(!object.responds_to(Sel::new(&format!("absent{n}"))));
            assert_eq!(msg_send![object, introduce => String], "I am sub of base");
            msg_send![object, add: 1u64 => ()];
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(work))));
    assert_eq!(msg_send![object, add: 0u64 => u64], 1200);
}

#[test]
fn a_method_may_be_entered_again_on_the_same_object() {
    #[objc_class]
    #[derive(Default)]
    struct Echo {
        base: Object,
        heard: Ivar<Vec<u32>>,
    }

    #[objc_methods]
    impl Echo {
        fn shout(&self, times: u32) {
            if times > 0 {
                msg_send![self.as_object(), shout: times - 1 => ()];
            }
            self.heard.update(|heard| heard.push(times));
        }
    }

    let echo = Id::new(Echo::default());
    echo.shout(3);
    assert_eq!(echo.heard.get(), [0, 1, 2, 3]);
}
