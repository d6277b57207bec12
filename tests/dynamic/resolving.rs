//! `Resolve` and `#[dynamic]`: adding a method when it is first missed.

use std::sync::Barrier;
use std::thread;

use objc_core::SendErrorKind;
use objc_core::prelude::*;

use crate::Outcome;
use crate::fixtures::{failure, family, new, says, wraps};
use crate::support::{Log, panic_of, watchdog};

/// Declares the family, and a resolver on `Base` that logs each question in `ASKED`. It supplies
/// the selectors that start with `lazy`, and answers the opposite for those that end with `lie`.
macro_rules! resolving_family {
    () => {
        family!();
        static ASKED: Log = Log::new();

        impl Resolve for Base {
            fn resolve_instance_method(class: Class, selector: Sel) -> bool {
                ASKED.push(format!("-{class} {selector}"));
                supply(class, selector)
            }

            fn resolve_class_method(class: Class, selector: Sel) -> bool {
                ASKED.push(format!("+{class} {selector}"));
                assert!(!class.is_metaclass());
                supply(class.metaclass(), selector)
            }
        }
    };
}

fn supply(class: Class, selector: Sel) -> bool {
    let name = selector.name();
    let added = name.starts_with("lazy") && class.add_method(selector, says("resolved")).is_ok();
    added != name.ends_with("lie")
}

#[test]
fn the_send_that_missed_runs_the_new_method_and_later_ones_do_not_ask() {
    resolving_family!();
    for _ in 0..3 {
        assert_eq!(msg_send![new::<Base>(), lazy => String], "resolved");
    }
    assert_eq!(ASKED.take(), ["-Base lazy"]);
}

#[test]
fn a_miss_on_a_class_asks_the_class_resolver_alone() {
    resolving_family!();
    let class = Class::of::<Sub>();
    for _ in 0..2 {
        assert_eq!(msg_send![class, lazy => String], "resolved");
    }
    assert_eq!(failure(try_msg_send![class, absent => ()]), SendErrorKind::Unrecognized);
    assert_eq!(ASKED.take(), ["+Sub lazy", "+Sub absent"]);
}

#[test]
fn a_class_resolver_must_add_to_the_metaclass() {
    family!();
    impl Resolve for Base {
        fn resolve_class_method(class: Class, selector: Sel) -> bool {
            class.add_method(selector, says("wrong side")).is_ok()
        }
    }
    let outcome = try_msg_send![Class::of::<Base>(), lazy => String];
    assert_eq!(failure(outcome), SendErrorKind::Unrecognized);
}

#[test]
fn an_inherited_resolver_gets_the_receivers_class_and_no_inherited_selector() {
    resolving_family!();
    msg_send![new::<Sub>(), lazy => ()];
    msg_send![new::<Leaf>(), lazy => ()];
    new::<Leaf>().a();
    assert_eq!(ASKED.take(), ["-Sub lazy"]);
}

#[test]
fn what_the_resolver_answers_is_ignored() {
    resolving_family!();
    let object = new::<Base>();
    assert_eq!(msg_send![object, lazy_lie => String], "resolved");
    assert_eq!(failure(try_msg_send![object, lie => ()]), SendErrorKind::Unrecognized);
    assert_eq!(ASKED.take(), ["-Base lazy_lie", "-Base lie"]);
}

#[test]
fn every_miss_asks_once() {
    resolving_family!();
    for object in [&**new::<Sub>(), &new::<Sub>(), &new::<Base>(), &new::<Base>()] {
        assert!(try_msg_send![object, absent => ()].is_err());
    }
    assert_eq!(ASKED.take(), ["-Sub absent", "-Sub absent", "-Base absent", "-Base absent"]);
}

#[test]
fn questions_about_a_method_ask_and_see_what_is_added() {
    resolving_family!();
    let questions: [fn(Sel) -> bool; 7] = [
        |selector| new::<Base>().responds_to(selector),
        |selector| new::<Base>().perform::<String>(selector, ()).is_ok(),
        |selector| Class::of::<Base>().instances_respond_to(selector),
        |selector| Class::of::<Base>().implementation(selector).is_some(),
        |selector| Class::of::<Base>().method(selector).is_some(),
        |selector| Class::of::<Base>().method_signature(selector).is_some(),
        |selector| Class::of::<Base>().class_method(selector).is_some(),
    ];
    for (index, exists) in questions.into_iter().enumerate() {
        assert!(exists(Sel::new(&format!("lazy_{index}"))));
        assert!(!exists(sel!(absent)) && !exists(sel!(absent)));
        assert_eq!(ASKED.take().len(), 3, "question {index}");
    }
}

#[test]
fn listing_adding_replacing_and_removing_never_ask() -> Outcome {
    resolving_family!();
    let class = Class::of::<Sub>();
    class.add_method(sel!(lazy_added), says("added"))?;
    class.replace_method(sel!(lazy_replaced), says("replaced"))?;
    assert!(class.remove_method(sel!(lazy_removed)).is_err());
    assert!(class.methods().len() < class.all_methods().len());
    assert_eq!(ASKED.take(), [""; 0]);
    Ok(())
}

#[test]
fn a_method_that_is_not_resolved_yet_can_be_intercepted_or_exchanged() -> Outcome {
    resolving_family!();
    let object = new::<Base>();
    let _guard = object.class().intercept(sel!(lazy), wraps("hook"))?;
    object.class().exchange_methods(sel!(a), sel!(lazy_too))?;
    assert_eq!([msg_send![object, lazy => String], object.a()], ["hook(resolved)", "resolved"]);
    Ok(())
}

#[test]
fn a_super_send_asks_about_the_superclass() {
    resolving_family!();
    #[objc_methods]
    impl Sub {
        fn lazy(&self) -> String {
            format!("sub({})", msg_send![super(self), lazy => String])
        }
    }
    assert_eq!(new::<Leaf>().lazy(), "sub(resolved)");
    assert_eq!(ASKED.take(), ["-Base lazy"]);
}

#[test]
fn a_hook_that_is_left_out_falls_through_and_super_reaches_the_inherited_one() {
    resolving_family!();
    impl Resolve for Sub {
        fn resolve_instance_method(class: Class, selector: Sel) -> bool {
            ASKED.push("Sub first");
            msg_send![super(class), resolve_instance_method: selector]
        }
    }
    assert!(new::<Leaf>().responds_to(sel!(lazy)) && Class::of::<Leaf>().responds_to(sel!(lazy)));
    assert_eq!(ASKED.take(), ["Sub first", "-Leaf lazy", "+Leaf lazy"]);
}

#[test]
fn a_category_or_a_swizzle_can_supply_the_resolver() -> Outcome {
    family!();
    #[objc_category(Lazy)]
    impl Sub {
        #[class_method]
        fn resolve_instance_method(class: Class, selector: Sel) -> bool {
            supply(class, selector)
        }
    }
    assert!(new::<Sub>().responds_to(sel!(lazy)) && !new::<Sibling>().responds_to(sel!(lazy)));
    let resolver = imp!(|class: Class, selector: Sel| -> bool { supply(class, selector) });
    Class::of::<Sibling>().metaclass().add_method(sel!(resolve_instance_method:), resolver)?;
    assert!(new::<Sibling>().responds_to(sel!(lazy)));
    Ok(())
}

#[test]
fn two_threads_may_resolve_one_selector_at_once_and_both_find_it() {
    family!();
    static BOTH_INSIDE: Barrier = Barrier::new(2);
    impl Resolve for Base {
        fn resolve_instance_method(class: Class, selector: Sel) -> bool {
            BOTH_INSIDE.wait();
            supply(class, selector)
        }
    }
    let send = || msg_send![new::<Base>(), lazy => String];
    let answers = watchdog(move || [send; 2].map(thread::spawn).map(|it| it.join().unwrap()));
    assert_eq!(answers, ["resolved"; 2]);
}

#[test]
fn a_resolver_that_panicked_is_asked_again() {
    family!();
    static FAILS: Ivar<bool> = Ivar::new(true);
    impl Resolve for Base {
        fn resolve_instance_method(class: Class, selector: Sel) -> bool {
            assert!(!FAILS.replace(false), "not ready");
            supply(class, selector)
        }
    }
    let send = || msg_send![new::<Base>(), lazy => String];
    assert_eq!(panic_of(send).message, "not ready");
    assert_eq!(send(), "resolved");
}

#[test]
fn dynamic_methods_and_properties_are_typed_and_get_their_bodies_on_first_use() {
    resolving_family!();
    #[objc_methods]
    impl Base {
        #[dynamic]
        #[property]
        fn lazy_name(&self) -> String;
        #[dynamic]
        #[class_method]
        fn lazy_kind(class: Class) -> String;
    }
    let class = Class::of::<Base>();
    assert!(class.declaration(sel!(lazy_name)).unwrap().is_property());
    assert!(class.methods().iter().all(|method| method.selector() != sel!(lazy_name)));
    for _ in 0..2 {
        assert_eq!([new::<Base>().lazy_name(), Base::lazy_kind(class)], ["resolved"; 2]);
    }
    assert_eq!(ASKED.take(), ["-Base lazy_name", "+Base lazy_kind"]);
}

#[test]
fn a_dynamic_method_takes_only_a_body_of_its_declared_types() {
    resolving_family!();
    #[objc_methods]
    impl Base {
        #[dynamic]
        fn lazy_count(&self) -> u32;
    }
    let object = new::<Sub>();
    assert_eq!(failure(try_msg_send![object, lazy_count]), SendErrorKind::Unrecognized);
    assert!(!object.responds_to(sel!(lazy_count)));
}

#[test]
fn mocking_a_dynamic_method_on_one_thread_leaves_it_missing_on_the_others() -> Outcome {
    family!();
    #[objc_methods]
    impl Base {
        #[dynamic]
        fn remote(&self) -> String;
    }
    impl Forward for Base {
        fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
            invocation.set_result(String::from("forwarded"));
        }
    }
    let _guard = Class::of::<Base>().intercept_on_this_thread(sel!(remote), wraps("mock"))?;
    assert_eq!(new::<Base>().remote(), "mock(forwarded)");
    assert_eq!(thread::spawn(|| new::<Base>().remote()).join().unwrap(), "forwarded");
    Ok(())
}

#[test]
fn a_dynamic_method_can_be_mocked_on_one_object() -> Outcome {
    family!();
    #[objc_methods]
    impl Base {
        #[dynamic]
        fn remote(&self) -> String;
    }
    let object = new::<Base>();
    let _guard = object.intercept(sel!(remote), says("mock"))?;
    assert_eq!(try_msg_send![object, remote]?, "mock");
    assert_eq!(failure(try_msg_send![new::<Base>(), remote]), SendErrorKind::Unrecognized);
    Ok(())
}

#[test]
fn a_class_gets_what_the_root_resolves_for_its_instances_whoever_asks_first() {
    crate::support::in_own_process(|| {
        family!();
        let resolve = imp!(|class: Class, selector: Sel| -> bool {
            let is_ours = [sel!(class_first), sel!(instance_first)].contains(&selector);
            is_ours && class.add_method(selector, imp!(|_: &Object| -> u32 { 7 })).is_ok()
        });
        let root = Class::of::<Object>();
        root.metaclass().replace_method(sel!(resolve_instance_method:), resolve).unwrap();

        assert_eq!(msg_send![Class::of::<Leaf>(), class_first => u32], 7);
        assert_eq!(msg_send![Id::new(Object::new()), instance_first => u32], 7);
        assert_eq!(msg_send![Class::of::<Leaf>(), instance_first => u32], 7);
        assert!(!Class::of::<Leaf>().responds_to(sel!(never)));
    });
}
