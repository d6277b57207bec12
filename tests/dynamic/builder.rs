//! `ClassBuilder` and `set_class`. Each test uses class names of its own.

use objc_core::prelude::*;
use objc_core::{AttachmentKey, ClassError, MethodError};

use crate::Outcome;
use crate::fixtures::{Account, family, new, own_selectors, says, wraps};
use crate::support::{DropCounter, DropToken, Log};

fn subclass(name: &str, superclass: Class) -> Class {
    ClassBuilder::new(name, superclass).unwrap().register().unwrap()
}

#[test]
fn a_built_class_inherits_overrides_and_adds_on_both_sides() -> Outcome {
    family!();
    let mut builder = ClassBuilder::new("BuiltOnSub", Class::of::<Sub>())?;
    builder.add_method(sel!(a), wraps("built"))?.add_method(sel!(c), says("c"))?;
    builder.add_class_method(sel!(kind), wraps("built"))?;
    let class = builder.register()?;
    assert_eq!(class.metaclass().superclass(), Some(Class::of::<Sub>().metaclass()));
    assert_eq!(own_selectors(class), ["a", "c"]);

    let any = subclass("BuiltOnBuilt", class).instantiate()?;
    let object = any.downcast_ref::<Sub>().unwrap();
    assert_eq!([object.a(), object.b(), msg_send![any, c => String]], ["built(a)", "b", "c"]);
    assert_eq!(msg_send![any.class(), kind => String], "built(kind)");
    Class::of::<Base>().replace_method(sel!(a), says("later"))?;
    assert_eq!(object.a(), "built(later)");
    Ok(())
}

#[test]
fn a_name_must_be_free_and_usable_and_the_superclass_no_metaclass() {
    let root = Class::of::<Object>();
    let refusal = |name, superclass| ClassBuilder::new(name, superclass).unwrap_err();
    subclass("BuiltOnce", root);
    for name in ["BuiltOnce", "Account", "Object"] {
        assert!(matches!(refusal(name, root), ClassError::NameTaken(_)));
    }
    for name in ["", "two words"] {
        assert!(matches!(refusal(name, root), ClassError::InvalidName(_)));
    }
    assert!(matches!(refusal("BuiltOnMeta", root.metaclass()), ClassError::Metaclass(_)));
}

#[test]
fn a_name_is_neither_findable_nor_reserved_until_it_is_registered() -> Outcome {
    family!();
    let base = Class::of::<Leaf>();
    let (first, second) = (ClassBuilder::new("Raced", base)?, ClassBuilder::new("Raced", base)?);
    assert!(Class::named("Raced").is_err() && base.subclasses().is_empty());
    let winner = second.register()?;
    assert!(matches!(first.register(), Err(ClassError::NameTaken(_))));
    assert_eq!((Class::named("Raced")?, base.subclasses()), (winner, vec![winner]));
    Ok(())
}

#[test]
fn methods_are_checked_when_added_and_again_when_registered() -> Outcome {
    family!();
    let mut builder = ClassBuilder::new("Checked", Class::of::<Base>())?;
    builder.add_method(sel!(c), says("c"))?;
    let mut refusal = |selector, body| builder.add_method(selector, body).unwrap_err();
    assert!(matches!(refusal(sel!(c), says("again")), MethodError::AddedTwice { .. }));
    assert!(matches!(refusal(sel!(double:), says("text")), MethodError::Signature { .. }));
    assert!(matches!(refusal(sel!(d), imp!(|_: &Sub| {})), MethodError::Receiver { .. }));

    Class::of::<Base>().add_method(sel!(c), imp!(|_: &Base| -> u8 { 0 }))?;
    assert!(matches!(builder.register(), Err(ClassError::Method(_))));
    assert!(Class::named("Checked").is_err());
    Ok(())
}

#[test]
fn methods_and_protocols_can_be_added_before_or_after_registration() -> Outcome {
    #[objc_protocol]
    trait Early {}
    #[objc_protocol]
    trait Late {}
    let (early, late) = (Protocol::of::<dyn Early>(), Protocol::of::<dyn Late>());

    let mut builder = ClassBuilder::new("Extended", Class::of::<Object>())?;
    builder.add_method(sel!(early), says("early"))?.add_protocol(early);
    let object = builder.register()?.instantiate()?;
    assert!(object.conforms_to(early) && !object.conforms_to(late));
    object.class().add_method(sel!(late), says("late"))?;
    assert!(object.class().add_protocol(late) && object.conforms_to(late));
    assert_eq!(
        msg_send![object, early => String] + &msg_send![object, late => String],
        "earlylate"
    );
    Ok(())
}

#[test]
fn each_instance_has_its_own_ivars_and_drops_them() -> Outcome {
    let mut builder = ClassBuilder::new("Stored", Class::of::<Account>())?;
    let count = builder.add_ivar::<u32>("count")?;
    let token = builder.add_ivar::<Option<DropToken>>("token")?;
    let (class, drops) = (builder.register()?, DropCounter::new());
    let (first, second) = (class.instantiate()?, class.instantiate()?);
    count.of(&first).unwrap().set(7);
    token.of(&first).unwrap().set(Some(drops.token()));
    assert_eq!([&first, &second].map(|it| count.of(it).unwrap().get()), [7, 0]);
    assert!(count.of(&new::<Account>()).is_none());
    drop(first);
    assert_eq!(drops.count(), 1);
    Ok(())
}

#[test]
fn an_ivar_name_is_unique_in_its_class_and_may_shadow_an_inherited_one() -> Outcome {
    let mut parent = ClassBuilder::new("Shadowed", Class::of::<Account>())?;
    let outer = parent.add_ivar::<u32>("balance")?;
    assert!(matches!(parent.add_ivar::<u8>("balance"), Err(ClassError::DuplicateIvar(_))));
    let mut child = ClassBuilder::new("Shadowing", parent.register()?)?;
    let inner = child.add_ivar::<u32>("balance")?;

    let object = child.register()?.instantiate_with(Account::default())?;
    outer.of(&object).unwrap().set(1);
    inner.of(&object).unwrap().set(2);
    assert_eq!([outer.of(&object).unwrap().get(), object.balance.get()], [1, 0]);
    Ok(())
}

#[test]
fn set_class_changes_one_objects_behaviour_and_nothing_else_about_it() -> Outcome {
    static NICKNAME: AttachmentKey<&str> = AttachmentKey::new();
    let mut builder = ClassBuilder::new("Generous", Class::of::<Account>())?;
    builder.add_method(sel!(deposit:), imp!(|_: &Account, n: u32| -> u32 { original!(n * 10) }))?;
    let (generous, account) = (builder.register()?, new::<Account>());
    let weak = account.to_weak();
    account.attach(&NICKNAME, || "savings");
    assert_eq!(account.deposit(1), 1);

    assert_eq!(account.set_class(generous)?, Class::of::<Account>());
    assert_eq!((account.deposit(1), new::<Account>().deposit(1)), (11, 1));
    assert!(account.is_member_of(generous) && weak.upgrade().unwrap() == account);
    assert_eq!(account.attachment(&NICKNAME), Some(&"savings"));
    assert_eq!(account.set_class(Class::of::<Account>())?, generous);
    assert_eq!(account.deposit(1), 12);
    Ok(())
}

#[test]
fn set_class_keeps_an_objects_interceptions() -> Outcome {
    family!();
    let (class, object) = (subclass("Rehomed", Class::of::<Base>()), new::<Base>());
    class.add_method(sel!(a), says("built"))?;
    let guard = object.intercept(sel!(a), wraps("own"))?;
    object.set_class(class)?;
    assert_eq!(object.a(), "own(built)");
    drop(guard);
    assert_eq!((object.a(), object.class()), ("built".into(), class));
    Ok(())
}

#[test]
fn messages_sent_while_deallocating_use_the_new_class() -> Outcome {
    family!();
    static LOG: Log = Log::new();
    #[objc_methods]
    impl Base {
        #[dealloc]
        fn last_words(&self) {
            LOG.push(self.a());
        }
    }
    let class = subclass("Dying", Class::of::<Base>());
    class.add_method(sel!(a), says("built"))?;
    new::<Base>().set_class(class)?;
    assert_eq!(LOG.take(), ["built"]);
    Ok(())
}

#[test]
fn set_class_needs_the_same_nearest_compiled_ancestor() {
    family!();
    let (object, leaf) = (new::<Sub>(), Class::of::<Leaf>());
    for class in [Class::of::<Base>(), leaf, subclass("Deeper", leaf), Class::of::<Proxy>()] {
        assert!(matches!(object.set_class(class), Err(ClassError::Layout { .. })));
        assert!(matches!(class.instantiate_with(Sub::default()), Err(ClassError::Layout { .. })));
    }
    assert!(matches!(object.set_class(leaf.metaclass()), Err(ClassError::Metaclass(_))));
    assert!(matches!(leaf.set_class(leaf), Err(ClassError::Metaclass(_))));
    assert!(matches!(Leaf::default().set_class(leaf), Err(ClassError::Detached)));
    assert_eq!(object.class(), Class::of::<Sub>());
}
