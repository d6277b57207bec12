//! Exchanging two methods.

use objc_core::prelude::*;

use crate::Outcome;
use crate::fixtures::{family, new, own_selectors, says, says_selector, wraps};

#[test]
fn exchanging_swaps_the_bodies_and_twice_restores_them() -> Outcome {
    family!();
    let (class, object) = (Class::of::<Base>(), new::<Leaf>());
    let send = || [object.a(), object.b(), object.super_a()];
    assert_eq!(send(), ["a", "b", "a"]);
    class.exchange_methods(sel!(a), sel!(b))?;
    assert_eq!(send(), ["b", "a", "b"]);
    assert_eq!(class.declaration(sel!(a)).unwrap().about().name, "a");
    class.exchange_methods(sel!(b), sel!(a))?;
    assert_eq!(send(), ["a", "b", "a"]);
    Ok(())
}

#[test]
fn exchanging_a_method_with_itself_does_nothing() -> Outcome {
    family!();
    Class::of::<Base>().exchange_methods(sel!(a), sel!(a))?;
    Class::of::<Leaf>().exchange_methods(sel!(a), sel!(a))?;
    assert_eq!(new::<Leaf>().a(), "a");
    assert!(Class::of::<Leaf>().methods().is_empty());
    Ok(())
}

#[test]
fn exchanged_bodies_see_the_selector_that_was_sent() -> Outcome {
    family!();
    let sends_b = imp!(|this: &Base| -> String { format!("{} {}", current_selector!(), this.b()) });
    let base = Class::of::<Base>();
    base.replace_method(sel!(a), says_selector())?;
    base.replace_method(sel!(b), sends_b)?;

    Class::of::<Sub>().exchange_methods(sel!(a), sel!(b))?;
    assert_eq!(new::<Sub>().a(), "a b", "where both are inherited");
    base.exchange_methods(sel!(a), sel!(b))?;
    assert_eq!(new::<Base>().a(), "a b", "where both are the class's own");
    Ok(())
}

#[test]
fn exchanging_an_inherited_method_changes_that_subclass_alone() -> Outcome {
    family!();
    let (class, object) = (Class::of::<Sub>(), new::<Leaf>());
    class.add_method(sel!(c), says("c"))?;
    let send = || [object.a(), msg_send![object, c => String]];
    class.exchange_methods(sel!(a), sel!(c))?;
    assert_eq!(send(), ["c", "a"]);
    assert_eq!([new::<Base>().a(), new::<Sibling>().a()], ["a", "a"]);

    Class::of::<Base>().replace_method(sel!(a), says("later"))?;
    assert_eq!(send(), ["c", "later"]);
    class.exchange_methods(sel!(a), sel!(c))?;
    assert_eq!(send(), ["later", "c"]);
    assert_eq!(own_selectors(class), ["c", "super_a"]);
    Ok(())
}

#[test]
fn exchanging_works_across_classes_and_sides() -> Outcome {
    family!();
    let (sub, sibling) = (Class::of::<Sub>(), Class::of::<Sibling>());
    sub.add_method(sel!(c), says("sub"))?;
    sibling.add_method(sel!(d), says("sibling"))?;
    sibling.metaclass().add_method(sel!(e), says("class side"))?;

    let c = sub.method(sel!(c)).unwrap();
    c.exchange(&sibling.method(sel!(d)).unwrap())?;
    c.exchange(&sibling.class_method(sel!(e)).unwrap())?;
    assert_eq!(msg_send![new::<Sub>(), c => String], "class side");
    assert_eq!(msg_send![new::<Sibling>(), d => String], "sub");
    assert_eq!(msg_send![sibling, e => String], "sibling");
    Ok(())
}

#[test]
fn interceptions_stay_with_their_selector() -> Outcome {
    family!();
    let (class, object) = (Class::of::<Base>(), new::<Base>());
    let _guards =
        [class.intercept(sel!(a), wraps("class"))?, object.intercept(sel!(a), wraps("own"))?];
    class.exchange_methods(sel!(a), sel!(b))?;
    assert_eq!([object.a(), object.b()], ["own(class(b))", "a"]);
    Ok(())
}

#[test]
fn a_method_exchanged_with_its_inherited_self_never_leads_to_itself() {
    family!();
    let [own, inherited] =
        [Class::of::<Base>(), Class::of::<Sub>()].map(|class| class.method(sel!(a)).unwrap());
    // Whether this is refused or does nothing, both classes keep their behaviour.
    let _ = own.exchange(&inherited);
    assert_eq!([new::<Base>().a(), new::<Sub>().a()], ["a", "a"]);
}

#[test]
fn a_body_that_leads_to_a_superclass_cannot_be_moved_into_that_superclass() -> Outcome {
    family!();
    let sub = Class::of::<Sub>();
    sub.exchange_methods(sel!(a), sel!(b))?;
    let leads_to_a = sub.implementation(sel!(b)).unwrap();
    assert!(Class::of::<Base>().replace_method(sel!(a), leads_to_a).is_err());
    assert_eq!(new::<Base>().a(), "a");
    Ok(())
}

#[test]
fn a_class_method_that_sends_to_super_cannot_be_moved_into_its_superclass() -> Outcome {
    #[objc_class]
    struct Upper {
        base: Object,
    }

    #[objc_methods]
    impl Upper {
        #[class_method]
        fn title(_class: Class) -> String {
            "upper".into()
        }
    }

    #[objc_class]
    struct Lower {
        base: Upper,
    }

    #[objc_methods]
    impl Lower {
        #[class_method]
        fn title(class: Class) -> String {
            format!("lower({})", msg_send![super(class), title => String])
        }

        #[class_method]
        fn motto(_class: Class) -> String {
            "motto".into()
        }
    }

    let (upper, lower) = (Class::of::<Upper>(), Class::of::<Lower>());
    let title = upper.class_method(sel!(title)).unwrap();
    let refusal = title.exchange(&lower.class_method(sel!(title)).unwrap()).unwrap_err();
    assert!(refusal.to_string().contains("needs the class `Lower`"), "{refusal}");
    assert_eq!(msg_send![lower, title => String], "lower(upper)");

    title.exchange(&lower.class_method(sel!(motto)).unwrap())?;
    assert_eq!(msg_send![lower, title => String], "lower(motto)");
    Ok(())
}
