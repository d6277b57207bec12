//! `Id`, `Weak` and casts.

use std::collections::HashSet;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::{ptr, thread};

use objc_core::prelude::*;

use crate::family::{Base, Leaf, Sibling, Sub, untyped};

#[test]
fn handles_are_one_word_and_cross_threads() {
    fn words<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>() -> usize {
        size_of::<T>() / size_of::<usize>()
    }
    assert_eq!([words::<Id<Sub>>(), words::<Option<Id<Object>>>(), words::<Weak<Sub>>()], [1; 3]);
    assert_eq!([words::<Sel>(), words::<Option<Class>>(), words::<Object>()], [1; 3]);
}

#[test]
fn handles_compare_and_hash_by_identity() {
    let (one, twin) = (Id::new(Sub::default()), Id::new(Sub::default()));
    assert_eq!(one, Id::upcast::<Object>(one.clone()));
    assert_ne!(one, twin);
    assert_eq!(HashSet::from([one.clone(), one.to_id(), twin.clone()]).len(), 2);
    assert_eq!(HashSet::from([Id::downgrade(&one), one.to_weak(), twin.to_weak()]).len(), 2);
}

#[test]
fn a_handle_prints_through_the_description() {
    #[objc_class]
    #[derive(Debug, Default)]
    struct Label {
        base: Object,
    }

    #[objc_methods]
    impl Label {
        fn description(&self) -> String {
            format!("{self:?}")
        }
    }

    let (plain, label) = (untyped::<Sub>(), untyped::<Label>());
    assert_eq!(plain.to_string(), format!("<Sub: {plain:p}>"));
    assert_eq!(format!("{label} {label:?}"), "Label { base: Object } Label { base: Object }");
    assert_eq!(format!("{:>5}", Class::of::<Sub>().to_id()), "  Sub");
}

#[test]
fn an_untyped_handle_holds_instances_proxies_and_classes() {
    let things = [untyped::<Sub>(), Id::upcast(Id::new(Proxy::new())), Class::of::<Sub>().to_id()];
    let classes = [Class::of::<Sub>(), Class::of::<Proxy>(), Class::of::<Sub>().metaclass()];
    assert_eq!(things.each_ref().map(|thing| thing.class()), classes);
    assert_eq!(things.map(|thing| thing.downcast_ref::<Proxy>().is_some()), [false, true, false]);
}

#[test]
fn a_reference_to_a_superclass_retains_the_whole_object() {
    fn keep(object: &Base) -> (Id<Base>, Weak<Base>) {
        (object.to_id(), object.to_weak())
    }

    let (strong, weak) = keep(&Id::new(Leaf::default()));
    assert_eq!((strong.class(), Id::strong_count(&strong)), (Class::of::<Leaf>(), 1));
    assert_eq!(weak.upgrade(), Some(strong));
}

#[test]
fn a_downcast_accepts_the_class_and_its_ancestors_only() {
    let object = untyped::<Sub>();
    assert!(object.downcast_ref::<Sub>().is_some() && object.downcast_ref::<Base>().is_some());
    assert!(object.downcast_ref::<Leaf>().is_none());
    let returned = Id::downcast::<Sibling>(object.clone()).unwrap_err();
    assert_eq!(Id::downcast::<Sub>(returned).unwrap(), object);
    assert_eq!(Id::strong_count(&object), 1);
}

#[test]
fn writes_through_a_downcast_root_reference_are_not_lost() {
    #[inline(never)]
    fn bump(object: &Object) {
        object.downcast_ref::<Base>().unwrap().count.update(|count| *count += 1);
        msg_send![object, add: 1u64 => ()];
    }

    let object = Id::new(Sub::default());
    object.count.set(1);
    bump(&object);
    assert_eq!(object.count.get(), 3);
}

#[test]
fn a_weak_handle_and_its_copies_do_not_retain() {
    let object = Id::new(Base::default());
    let weak = Id::downgrade(&object);
    let copy = weak.clone();
    assert_eq!(copy.upgrade().as_ref(), Some(&object));
    drop(object);
    assert_eq!([weak.upgrade(), copy.upgrade(), weak.clone().upgrade()], [None, None, None]);
}

/// Their records fill more than one page of 65,536.
#[test]
fn many_objects_each_have_weak_handles_of_their_own() {
    let mut objects: Vec<_> = (0..70_000).map(|_| Some(Id::new(Object::new()))).collect();
    let weak: Vec<_> = objects.iter().flatten().map(Id::downgrade).collect();
    objects.iter_mut().step_by(2).for_each(|object| *object = None);
    assert!(weak.iter().map(Weak::upgrade).eq(objects.iter().cloned()));
}

#[test]
fn counts_stay_exact_across_threads() {
    let object = Id::new(Base::default());
    let churn = || (0..5000).for_each(|_| assert!(object.clone().to_weak().upgrade().is_some()));
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(churn))));
    assert_eq!(Id::strong_count(&object), 1);
}

#[test]
fn a_field_with_a_large_alignment_gets_it() {
    #[derive(Default)]
    #[repr(align(256))]
    struct Page(u8);

    #[objc_class]
    #[derive(Default)]
    struct Aligned {
        base: Base,
        page: Page,
    }

    for object in [(); 8].map(|()| untyped::<Aligned>()) {
        let aligned = Id::downcast::<Aligned>(object.to_weak().upgrade().unwrap()).ok().unwrap();
        assert_eq!(ptr::from_ref(&aligned.page).addr() % 256, 0);
        assert_eq!((aligned.add(1), aligned.page.0), (1, 0));
    }
}

#[test]
fn a_field_under_a_false_cfg_is_no_part_of_the_class() {
    #[objc_class]
    #[derive(Default)]
    struct Conditional {
        base: Base,
        #[cfg(not(test))]
        absent: std::rc::Rc<u8>,
        #[cfg(test)]
        present: u8,
    }

    let object = Id::new(Conditional::default());
    let fields: Vec<_> = object.class().fields().iter().map(|field| field.about().name).collect();
    assert_eq!(fields, ["present"]);
    assert_eq!((object.add(1), object.present), (1, 0));
}
