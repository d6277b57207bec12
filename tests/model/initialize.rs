//! `#[initialize]`, as one thread sees it.

use objc_core::prelude::*;
use objc_core::{ClassError, SendErrorKind};

use crate::support::{assert_mentions, panic_of};

/// Declares `Parent`, `Child` and their `LOG` in a module of their own, since a class is initialized
/// only once. The `#[initialize]` of `Parent` logs its class, and then runs `$then`.
macro_rules! fresh_classes {
    ($module:ident) => {
        crate::initialize::fresh_classes!($module, |_class| ());
    };
    ($module:ident, $then:expr) => {
        mod $module {
            use objc_core::prelude::*;

            pub static LOG: crate::support::Log = crate::support::Log::new();

            #[objc_class]
            #[derive(Default)]
            pub struct Parent {
                base: Object,
            }

            #[objc_methods]
            impl Parent {
                #[initialize]
                fn prepare(class: Class) {
                    LOG.push(format!("initialize {class}"));
                    let then: fn(Class) = $then;
                    then(class);
                }

                #[class_method]
                pub fn note(_class: Class, event: &str) {
                    LOG.push(event);
                }

                pub fn jot(&self, event: &str) {
                    LOG.push(event);
                }
            }

            #[objc_class]
            #[derive(Default)]
            pub struct Child {
                base: Parent,
            }

            /// `Parent` and `Child`, found without initializing them.
            pub fn classes() -> [Class; 2] {
                let find = |name| Class::named(&format!("{}::{name}", module_path!())).unwrap();
                ["Parent", "Child"].map(find)
            }
        }
        use $module::*;
    };
}
pub(crate) use fresh_classes;

pub fn note(class: Class, event: &str) {
    msg_send![class, note: event]
}

#[test]
fn it_runs_once_just_before_the_first_message_and_leaves_subclasses_alone() {
    fresh_classes!(once);
    let [parent, _] = classes();
    LOG.push("found");
    note(parent, "first");
    note(parent, "second");
    Id::new(Parent::default()).jot("third");
    assert_eq!(LOG.take(), ["found", "initialize Parent", "first", "second", "third"]);
}

#[test]
fn an_inherited_one_runs_for_the_superclass_and_then_for_the_subclass() {
    fresh_classes!(inherited);
    note(classes()[1], "message");
    assert_eq!(LOG.take(), ["initialize Parent", "initialize Child", "message"]);
}

#[test]
fn a_subclass_with_its_own_does_not_run_the_inherited_one() {
    fresh_classes!(own);

    #[objc_methods]
    impl Child {
        #[initialize]
        fn prepare_child(class: Class) {
            LOG.push(format!("own {class}"));
        }
    }

    note(classes()[1], "message");
    assert_eq!(LOG.take(), ["initialize Parent", "own Child", "message"]);
}

#[test]
fn that_of_a_category_replaces_that_of_its_class() {
    fresh_classes!(replaced);

    #[objc_category(Replacement)]
    impl Parent {
        #[initialize]
        fn instead(class: Class) {
            LOG.push(format!("category {class}"));
        }
    }

    note(classes()[1], "message");
    assert_eq!(LOG.take(), ["category Parent", "category Child", "message"]);
}

#[test]
fn one_installed_before_the_first_message_replaces_the_declared_one() {
    fresh_classes!(installed);
    let [parent, child] = classes();
    parent.set_initialize(|class| LOG.push(format!("installed {class}")));
    note(child, "message");
    assert_eq!(LOG.take(), ["installed Parent", "installed Child", "message"]);
}

#[test]
fn looking_at_a_class_does_not_trigger_it() {
    fresh_classes!(inspected);
    let [parent, child] = classes();
    assert!(child.method(sel!(jot:)).is_some() && child.class_method(sel!(note:)).is_some());
    assert!(child.instances_respond_to(sel!(jot:)));
    assert!(child.is_subclass_of(parent) && child.metaclass().is_metaclass());
    assert_eq!((parent.methods().len(), parent.subclasses()), (1, vec![child]));
    assert!(Id::new(Object::new()).downcast_ref::<Child>().is_none());
    let _not_an_object = Child::default();
    assert_eq!(LOG.take(), [""; 0]);

    // Those questions may have filled caches, which must not let a message slip past.
    child.instantiate().unwrap();
    assert_eq!(LOG.take(), ["initialize Parent", "initialize Child"]);
}

#[test]
fn every_kind_of_first_use_triggers_it() {
    macro_rules! assert_triggers {
        ($module:ident, $first_use:expr) => {{
            fresh_classes!($module);
            let first_use: fn(Class) = $first_use;
            first_use(classes()[1]);
            assert_eq!(LOG.take(), ["initialize Parent", "initialize Child"], stringify!($module));
        }};
    }
    assert_triggers!(by_type, |_| _ = Class::of::<Child>());
    assert_triggers!(by_new, |_| _ = Id::new(Child::default()));
    assert_triggers!(by_instantiate, |class| _ = class.instantiate());
    assert_triggers!(by_implementation, |class| _ = class.implementation(sel!(jot:)));
    assert_triggers!(by_resolver, |class| _ = class.instances_respond_to(sel!(absent)));
    assert_triggers!(by_root_method, |class| _ = class.description());
    assert_triggers!(by_unknown_message, |class| _ = try_msg_send![class, absent => ()]);
}

#[test]
fn moving_an_object_to_a_class_triggers_it() {
    fresh_classes!(moved);
    let object = Id::new(Parent::default());
    let class = ClassBuilder::new("Destination", classes()[0]).unwrap().register().unwrap();
    assert_eq!(LOG.take(), ["initialize Parent"]);
    object.set_class(class).unwrap();
    assert_eq!(LOG.take(), ["initialize Destination"]);
}

#[test]
fn it_may_message_its_class_and_instances() {
    fresh_classes!(reentered, |class| {
        crate::initialize::note(class, "class");
        Id::new(Parent::default()).jot("instance");
    });
    note(classes()[0], "message");
    assert_eq!(LOG.take(), ["initialize Parent", "class", "instance", "message"]);
}

#[test]
fn a_subclass_that_it_messages_is_initialized_there_and_not_again() {
    fresh_classes!(nested, |class| {
        if class.name() == "Parent" {
            crate::initialize::note(classes()[1], "nested");
            LOG.push("end");
        }
    });
    note(classes()[1], "message");
    assert_eq!(LOG.take(), ["initialize Parent", "initialize Child", "nested", "end", "message"]);
}

#[test]
fn after_a_panic_the_class_and_its_subclasses_refuse_every_use() {
    fresh_classes!(broken, |_| panic!("no licence"));
    let cause = ["`Parent`", "`#[initialize]` panicked: no licence"];
    for class in classes().repeat(2) {
        let error = try_msg_send![class, note: "delivered" => ()].unwrap_err();
        assert_eq!(error.kind(), SendErrorKind::ClassUnusable);
        assert_mentions(error, &cause);
        assert!(matches!(class.instantiate(), Err(ClassError::InitializePanicked { .. })));
        assert!(class.implementation(sel!(jot:)).is_none());
    }
    let failures = [
        (line!(), panic_of(|| Class::of::<Child>())),
        (line!(), panic_of(|| Id::new(Child::default()))),
        (line!(), panic_of(|| Parent::note(classes()[0], "delivered"))),
    ];
    for (line, panic) in failures {
        assert_eq!((&*panic.file, panic.line), (file!(), line));
        assert_mentions(panic.message, &cause);
    }
    assert_eq!(LOG.take(), ["initialize Parent"]);
}

#[test]
fn a_panic_in_a_subclass_leaves_the_superclass_usable() {
    fresh_classes!(half_broken, |class| assert_eq!(class.name(), "Parent"));
    let [parent, child] = classes();
    assert!(child.instantiate().is_err());
    note(parent, "message");
    assert_eq!(LOG.take(), ["initialize Parent", "initialize Child", "message"]);
}

static SURVIVOR: Ivar<Option<Id<Object>>> = Ivar::new(None);

#[test]
fn an_instance_made_before_the_panic_refuses_messages_too() {
    fresh_classes!(survived, |class| {
        if class.name() == "Parent" {
            let child = Id::new(Child::default());
            child.jot("early");
            crate::initialize::SURVIVOR.set(Some(Id::upcast(child)));
            panic!("too late");
        }
    });
    assert!(classes()[0].instantiate().is_err());
    let error = try_msg_send![SURVIVOR.take(), jot: "late" => ()].unwrap_err();
    assert_eq!(error.kind(), SendErrorKind::ClassUnusable);
    assert_eq!(LOG.take(), ["initialize Parent", "initialize Child", "early"]);
}

#[test]
fn it_cannot_be_sent_by_hand() {
    fresh_classes!(by_hand);
    for selector in [sel!(initialize), sel!(prepare)] {
        let error = classes()[0].perform::<()>(selector, ()).unwrap_err();
        assert_eq!(error.kind(), SendErrorKind::Unrecognized);
    }
    assert_eq!(LOG.take(), ["initialize Parent"]);
}
