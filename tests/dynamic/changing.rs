//! Adding, replacing, removing and listing methods.

use objc_core::prelude::*;
use objc_core::{MethodError, Origin, SendErrorKind};

use crate::Outcome;
use crate::fixtures::{Account, failure, family, new, own_selectors, says, wraps};

#[test]
fn adding_fails_where_the_class_has_its_own_method() {
    family!();
    let class = Class::of::<Base>();
    let refused = class.add_method(sel!(a), says("added"));
    assert_eq!(refused, Err(MethodError::AlreadyDefined { class, selector: sel!(a) }));
    assert_eq!(new::<Base>().a(), "a");
}

#[test]
fn adding_over_an_inherited_method_changes_that_subclass_alone() -> Outcome {
    family!();
    Class::of::<Sub>().add_method(sel!(a), says("added"))?;
    assert_eq!([new::<Sub>().a(), new::<Leaf>().a()], ["added", "added"]);
    assert_eq!([new::<Base>().a(), new::<Sibling>().a(), new::<Sub>().super_a()], ["a"; 3]);
    Ok(())
}

#[test]
fn replacing_returns_the_old_body_and_keeps_the_signature() -> Outcome {
    family!();
    let (class, object) = (Class::of::<Base>(), new::<Base>());
    let triple = imp!(|_: &Base, n: u32| -> u32 { n * 3 });
    let old = class.replace_method(sel!(double:), triple)?.expect("the method was its own");
    assert_eq!(object.double(5), 15);
    assert_eq!(old.call::<u32>(&object, sel!(double:), (5u32,))?, 10);
    assert_eq!(class.method_signature(sel!(double:)), Some(old.signature()));

    class.replace_method(sel!(double:), old)?;
    assert_eq!(object.double(5), 10);
    Ok(())
}

#[test]
fn replacing_adds_a_method_that_is_inherited_or_missing() -> Outcome {
    family!();
    let (class, object) = (Class::of::<Sub>(), new::<Sub>());
    assert!(class.replace_method(sel!(a), says("inherited"))?.is_none());
    assert!(class.replace_method(sel!(c), says("missing"))?.is_none());
    assert_eq!([object.a(), msg_send![object, c => String]], ["inherited", "missing"]);
    assert_eq!(new::<Base>().a(), "a");
    Ok(())
}

#[test]
fn a_fetched_method_stays_current_and_a_fetched_body_does_not() -> Outcome {
    family!();
    let (class, object) = (Class::of::<Base>(), new::<Base>());
    let run = |body: Option<Imp>| body.unwrap().call::<String>(&object, sel!(a), ()).unwrap();
    let (method, earlier) = (class.method(sel!(a)).unwrap(), class.implementation(sel!(a)));

    let old = class.method(sel!(a)).unwrap().set_implementation(says("new"))?;
    assert_eq!([run(old), run(earlier), run(method.implementation())], ["a", "a", "new"]);
    class.remove_method(sel!(a))?;
    assert!(method.implementation().is_none());
    Ok(())
}

#[test]
fn setting_a_method_fetched_through_a_subclass_changes_that_subclass_alone() -> Outcome {
    family!();
    let method = Class::of::<Sub>().method(sel!(a)).unwrap();
    assert_eq!((method.class(), method.owner()), (Class::of::<Sub>(), Class::of::<Base>()));
    method.set_implementation(wraps("sub"))?;
    assert_eq!([new::<Leaf>().a(), new::<Base>().a(), new::<Sibling>().a()], ["sub(a)", "a", "a"]);
    Ok(())
}

#[test]
fn the_original_of_an_inherited_method_follows_the_superclass() -> Outcome {
    family!();
    let object = new::<Leaf>();
    Class::of::<Leaf>().replace_method(sel!(a), wraps("leaf"))?;
    assert_eq!(object.a(), "leaf(a)");
    Class::of::<Base>().replace_method(sel!(a), says("later"))?;
    assert_eq!(object.a(), "leaf(later)");
    Class::of::<Sub>().add_method(sel!(a), wraps("sub"))?;
    assert_eq!(object.a(), "leaf(sub(later))");
    Ok(())
}

#[test]
fn the_original_of_a_replacement_is_the_body_it_replaced() -> Outcome {
    family!();
    let class = Class::of::<Base>();
    class.replace_method(sel!(a), wraps("first"))?;
    let first = class.replace_method(sel!(a), wraps("second"))?.unwrap();
    assert_eq!(new::<Base>().a(), "second(first(a))");
    class.replace_method(sel!(a), first)?;
    assert_eq!(new::<Base>().a(), "first(a)");
    Ok(())
}

#[test]
fn removing_an_override_uncovers_the_inherited_method() -> Outcome {
    family!();
    let (class, object) = (Class::of::<Sub>(), new::<Leaf>());
    class.add_method(sel!(a), says("override"))?;
    assert_eq!(object.a(), "override");
    let removed = class.remove_method(sel!(a))?;
    assert_eq!(object.a(), "a");
    assert_eq!(removed.call::<String>(&object, sel!(a), ())?, "override");

    let again = class.remove_method(sel!(a)).unwrap_err();
    assert_eq!(again, MethodError::NotOwn { class, selector: sel!(a) });
    Ok(())
}

#[test]
fn a_removed_method_is_unrecognized_even_by_a_typed_send() -> Outcome {
    family!();
    let object = new::<Sub>();
    let send = || try_msg_send![object, a];
    assert_eq!(send()?, "a");
    Class::of::<Base>().remove_method(sel!(a))?;
    assert_eq!(failure(send()), SendErrorKind::Unrecognized);
    assert!(!object.responds_to(sel!(a)));
    Ok(())
}

#[test]
fn a_selector_added_at_run_time_may_come_back_with_other_types() -> Outcome {
    family!();
    let (class, object) = (Class::of::<Base>(), new::<Sub>());
    let as_text = || try_msg_send![object, c => String];
    class.add_method(sel!(c), says("text"))?;
    assert_eq!(as_text()?, "text");
    class.remove_method(sel!(c))?;
    class.add_method(sel!(c), imp!(|_: &Base| -> u8 { 7 }))?;
    assert_eq!(failure(as_text()), SendErrorKind::Mismatch);
    assert_eq!(msg_send![object, c => u8], 7);
    Ok(())
}

#[test]
fn class_methods_change_through_the_metaclass() -> Outcome {
    family!();
    let meta = Class::of::<Sub>().metaclass();
    meta.add_method(
        sel!(kind),
        imp!(|class: Class| -> String { format!("{class} {}", original!()) }),
    )?;
    assert_eq!(msg_send![Class::of::<Leaf>(), kind => String], "Leaf kind");
    assert_eq!(msg_send![Class::of::<Base>(), kind => String], "kind");
    assert!(!new::<Sub>().responds_to(sel!(kind)));
    meta.remove_method(sel!(kind))?;
    assert_eq!(msg_send![Class::of::<Leaf>(), kind => String], "kind");
    Ok(())
}

#[test]
fn changing_an_instance_method_of_the_root_changes_what_classes_run() -> Outcome {
    family!();
    let root = Class::of::<Object>();
    let send = || msg_send![Class::of::<Leaf>(), shared_with_classes => String];
    root.add_method(sel!(shared_with_classes), says("before"))?;
    assert_eq!(send(), "before");
    root.replace_method(sel!(shared_with_classes), says("after"))?;
    assert_eq!(send(), "after");
    Ok(())
}

#[test]
fn a_method_list_holds_own_methods_and_class_methods_are_on_the_metaclass() -> Outcome {
    family!();
    let class = Class::of::<Sub>();
    class.add_method(sel!(c), says("c"))?;
    let _guard = class.intercept(sel!(a), wraps("hook"))?;
    assert_eq!(own_selectors(class), ["c", "super_a"]);
    assert_eq!(own_selectors(class.metaclass()), ["super_kind"]);
    let origins: Vec<_> = class.methods().iter().map(|method| method.origin()).collect();
    assert_eq!(origins, [Origin::Runtime, Origin::Class]);
    Ok(())
}

#[test]
fn a_signature_has_one_parameter_for_each_colon() {
    let class = Class::of::<Account>();
    let signature = class.method(sel!(deposit_all:note:)).unwrap().signature();
    assert_eq!(signature.parameters().len(), 2);
    assert_eq!(signature.to_string(), "fn(&[u32], &str) -> u32");
}
