use objc_core::prelude::*;
use objc_core::{ClassError, SendErrorKind};

use crate::family::{Base, Leaf, Sibling, Sub, untyped};
use crate::support::assert_mentions;

/// `Sub`, `Base` and `Object`.
fn line() -> [Class; 3] {
    [Class::of::<Sub>(), Class::of::<Base>(), Class::of::<Object>()]
}

#[objc_category(Everywhere)]
impl Object {
    fn receiver(&self) -> Id<Object> {
        self.to_id()
    }
}

#[test]
fn a_class_is_the_instance_of_a_metaclass_with_its_name() {
    let (class, meta) = (Class::of::<Sub>(), Class::of::<Sub>().metaclass());
    assert_ne!(class, meta);
    assert_eq!((class.name(), meta.name()), ("Sub", "Sub"));
    assert_eq!((class.is_metaclass(), meta.is_metaclass()), (false, true));
    assert_eq!(class.class(), meta);
    assert_eq!(class.as_class(), Some(class));
    assert_eq!(untyped::<Sub>().as_class(), None);
}

#[test]
fn the_metaclass_holds_the_class_methods() {
    let class = Class::of::<Sub>();
    assert_eq!(class.class_method(sel!(lineage)).unwrap().owner(), class.metaclass());
    assert!(class.method(sel!(lineage)).is_none());
}

#[test]
fn the_metaclass_chain_ends_in_the_root_class() {
    let [sub, base, root] = line();
    assert_eq!(sub.ancestry().collect::<Vec<_>>(), [sub, base, root]);
    let chain: Vec<_> = sub.metaclass().ancestry().collect();
    assert_eq!(chain, [sub.metaclass(), base.metaclass(), root.metaclass(), root]);
    assert_eq!(root.superclass(), None);
}

#[test]
fn every_metaclass_is_an_instance_of_the_root_metaclass() {
    for class in line() {
        assert_eq!(class.metaclass().metaclass(), Class::of::<Object>().metaclass());
    }
}

#[test]
fn a_class_runs_the_instance_methods_of_its_root() {
    for class in [Class::of::<Sub>(), Class::of::<Sub>().metaclass()] {
        assert_eq!(msg_send![class, receiver => Id<Object>].as_class(), Some(class));
    }
}

#[test]
fn the_instance_side_and_the_class_side_are_otherwise_apart() {
    let (class, object) = (Class::of::<Sub>(), untyped::<Sub>());
    let kind = |outcome: Result<String, SendError>| outcome.unwrap_err().kind();
    assert_eq!(kind(try_msg_send![class, introduce]), SendErrorKind::Unrecognized);
    assert_eq!(kind(try_msg_send![object, lineage]), SendErrorKind::Unrecognized);
    assert!(class.responds_to(sel!(lineage)) && !class.responds_to(sel!(introduce)));
    assert!(object.responds_to(sel!(introduce)) && !object.responds_to(sel!(lineage)));
}

#[test]
fn an_inherited_class_method_gets_the_receiving_class() {
    let made = msg_send![Class::of::<Leaf>(), make => Option<Id<Object>>];
    assert_eq!(made.unwrap().class(), Class::of::<Leaf>());
}

#[test]
fn an_instance_is_a_kind_of_its_ancestors_and_a_member_of_its_class() {
    let object = untyped::<Sub>();
    assert_eq!(line().map(|class| object.is_kind_of(class)), [true, true, true]);
    assert_eq!(line().map(|class| object.is_member_of(class)), [true, false, false]);
    for other in [Class::of::<Leaf>(), Class::of::<Sibling>(), Class::of::<Sub>().metaclass()] {
        assert!(!object.is_kind_of(other), "{other:?}");
    }
}

#[test]
fn a_class_is_a_kind_of_its_metaclasses_and_of_the_root() {
    let sub = Class::of::<Sub>();
    assert_eq!(line().map(|class| sub.is_kind_of(class)), [false, false, true]);
    assert_eq!(line().map(|class| sub.is_kind_of(class.metaclass())), [true, true, true]);
    assert_eq!(line().map(|class| sub.is_subclass_of(class)), [true, true, true]);
    assert!(!sub.is_subclass_of(Class::of::<Leaf>()));
    assert!(sub.is_member_of(sub.metaclass()));
    assert!(sub.downcast_ref::<Sub>().is_none());
}

#[test]
fn overriding_a_message_changes_neither_the_class_nor_a_downcast() {
    #[objc_class]
    #[derive(Default)]
    struct Impostor {
        base: Object,
    }

    #[objc_methods]
    impl Impostor {
        #[selector("class")]
        fn claimed_class(&self) -> Class {
            Class::of::<Sub>()
        }

        #[overrides]
        fn is_kind_of(&self, _class: Class) -> bool {
            true
        }
    }

    let impostor = untyped::<Impostor>();
    assert_eq!(impostor.perform::<Class>(sel!(class), ()).unwrap(), Class::of::<Sub>());
    assert!(impostor.is_kind_of(Class::of::<Sub>()));
    assert_eq!(impostor.class(), Class::of::<Impostor>());
    assert!(impostor.downcast_ref::<Sub>().is_none());
    assert!(Id::downcast::<Sub>(impostor).is_err());
}

#[test]
fn proxy_is_a_second_root_with_none_of_the_methods_of_object() {
    let (proxy, object) = (Class::of::<Proxy>(), Class::of::<Object>());
    assert_eq!(proxy.superclass(), None);
    assert_eq!(proxy.metaclass().superclass(), Some(proxy));
    assert_eq!(proxy.metaclass().metaclass(), proxy.metaclass());
    assert!(!proxy.is_subclass_of(object));
    assert_eq!(size_of::<Proxy>(), size_of::<Object>());

    let outcome = untyped::<Proxy>().perform::<Id<Object>>(sel!(receiver), ());
    assert_eq!(outcome.unwrap_err().kind(), SendErrorKind::Unrecognized);
}

#[test]
fn an_unknown_name_is_an_error_that_suggests_the_nearest() {
    let error = Class::named("Sibbling").unwrap_err();
    assert_eq!(error, ClassError::NotFound { name: "Sibbling".into() });
    assert_eq!(error.to_string(), r#"no class is named "Sibbling"; did you mean "Sibling"?"#);
}

#[test]
fn classes_with_one_name_coexist_and_are_found_by_path() {
    macro_rules! node_in {
        ($module:ident) => {
            mod $module {
                use objc_core::prelude::*;

                #[objc_class]
                #[derive(Default)]
                pub struct Node {
                    base: Object,
                }

                #[objc_methods]
                impl Node {
                    fn home(&self) -> String {
                        stringify!($module).into()
                    }
                }
            }
        };
    }
    node_in!(graph);
    node_in!(tree);

    let paths = ["model::classes::graph::Node", "model::classes::tree::Node"];
    assert_mentions(Class::named("Node").unwrap_err(), &paths);
    let classes = paths.map(|path| Class::named(path).unwrap());
    assert_eq!(classes, [Class::of::<graph::Node>(), Class::of::<tree::Node>()]);
    let nodes = classes.map(|class| class.instantiate().unwrap());
    assert!(nodes[0].downcast_ref::<tree::Node>().is_none());
    assert_eq!(nodes.map(|node| msg_send![node, home => String]), ["graph", "tree"]);
}

#[test]
fn releasing_a_class_does_nothing_to_it() {
    let class = Class::of::<Sibling>();
    let handle: Id<Object> = class.to_id();
    let weak = Id::downgrade(&handle);
    drop((handle.clone(), handle));
    assert_eq!(weak.upgrade().unwrap().as_class(), Some(class));
    assert_eq!(msg_send![weak, lineage => String], "Base for Sibling");
}

#[test]
fn only_a_class_with_a_default_is_instantiated_without_a_value() {
    #[objc_class]
    struct Bespoke {
        base: Base,
    }

    let class = Class::of::<Bespoke>();
    assert_eq!(class.instantiate().unwrap_err(), ClassError::NotDefault(class));
    assert_eq!(class.instantiate_with(Bespoke { base: Base::default() }).unwrap().class(), class);
    assert!(matches!(class.instantiate_with(Base::default()), Err(ClassError::Layout { .. })));
    let meta = Class::of::<Base>().metaclass();
    assert_eq!(meta.instantiate().unwrap_err(), ClassError::Metaclass(meta));
}
