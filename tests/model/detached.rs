//! Values of a class's type that are not inside an `Id`.

use objc_core::SendErrorKind;
use objc_core::prelude::*;

use crate::family::{Base, Sub};
use crate::support::{assert_mentions, panic_of};

#[objc_class]
#[derive(Default)]
struct Holder {
    base: Object,
    inner: Base,
}

#[test]
fn a_local_a_clone_and_a_field_refuse_messages_alike() {
    let (object, holder) = (Id::new(Base::default()), Id::new(Holder::default()));
    assert_eq!(object.title(), "base");

    for value in [&Base::default(), &Base::clone(&object), &holder.inner, &Sub::default()] {
        let error = try_msg_send![value, title].unwrap_err();
        assert_eq!(error.kind(), SendErrorKind::Detached);
        assert_mentions(&error, &["`title`", "`Id::new`", "`#[init]`"]);
        assert_eq!(panic_of(|| value.title()).message, error.to_string());
        let performed = value.perform::<String>(sel!(title), ());
        assert_eq!(performed.unwrap_err().to_string(), error.to_string());
        assert!(value.downcast_ref::<Sub>().is_none() && value.as_class().is_none());
    }
}

#[test]
fn whatever_needs_the_object_panics_at_its_caller() {
    let value = Base::default();
    let failures = [
        (line!(), panic_of(|| value.title())),
        (line!(), panic_of(|| msg_send![&value, title])),
        (line!(), panic_of(|| value.responds_to(sel!(title)))),
        (line!(), panic_of(|| value.class())),
        (line!(), panic_of(|| value.to_id())),
        (line!(), panic_of(|| value.to_weak())),
    ];
    for (line, panic) in failures {
        assert_eq!((&*panic.file, panic.line), (file!(), line));
        assert_mentions(panic.message, &["`#[init]`"]);
    }
}

#[test]
fn a_clone_becomes_an_object_of_its_own_type() {
    let original = Id::new(Sub::default());
    original.add(2);
    let copy = Id::new(Base::clone(&original));
    assert_eq!(copy.class(), Class::of::<Base>());
    assert_eq!((copy.add(1), original.add(0)), (3, 2));
}

#[test]
fn changing_the_method_does_not_change_the_refusal() {
    #[objc_class]
    #[derive(Default)]
    struct Patched {
        base: Base,
    }

    let refusal = || panic_of(|| Patched::default().title()).message;
    let before = refusal();
    let title = imp!(|_: &Patched| -> String { "patched".into() });
    Class::of::<Patched>().replace_method(sel!(title), title).unwrap();
    assert_eq!(Id::new(Patched::default()).title(), "patched");
    assert_eq!(refusal(), before);
}
