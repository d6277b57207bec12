//! Which dynamic operations count as a class's first use.

use objc_core::prelude::*;

use crate::Outcome;
use crate::fixtures::{family, new, says, wraps};
use crate::support::Log;

/// Declares the family, with a load, an initializer and a resolver on `Base` that log in `LOG`.
macro_rules! logging_family {
    () => {
        family!();
        static LOG: Log = Log::new();

        #[objc_methods]
        impl Base {
            #[load]
            fn at_start() {
                LOG.push("load");
            }

            #[initialize]
            fn at_first_use(class: Class) {
                LOG.push(format!("initialize {class}"));
            }
        }

        impl Resolve for Base {
            fn resolve_instance_method(class: Class, _: Sel) -> bool {
                LOG.push(format!("resolve {class}"));
                false
            }
        }

        /// A subclass of `Base` that nothing has used.
        fn unused(name: &str) -> Class {
            let class = ClassBuilder::new(name, Class::of::<Base>()).unwrap().register().unwrap();
            LOG.take();
            class
        }
    };
}

#[test]
fn a_built_class_gets_no_load_and_an_inherited_or_own_initializer_on_first_use() -> Outcome {
    logging_family!();
    let inherits = unused("Inherits");
    let mut builder = ClassBuilder::new("Owns", inherits)?;
    builder.set_initialize(|class| LOG.push(format!("own {class}")));
    let class = ClassBuilder::new("Below", builder.register()?)?.register()?;
    assert_eq!(LOG.take(), [""; 0]);
    class.instantiate()?;
    class.instantiate()?;
    assert_eq!(LOG.take(), ["initialize Inherits", "own Owns", "own Below"]);
    Ok(())
}

#[test]
fn finding_or_changing_a_method_that_exists_does_not_initialize() -> Outcome {
    logging_family!();
    let class = unused("Untouched");
    assert_eq!(Class::named("Untouched")?, class);
    assert!(class.method(sel!(a)).is_some() && class.instances_respond_to(sel!(a)));
    class.add_method(sel!(c), says("c"))?;
    class.exchange_methods(sel!(a), sel!(c))?;
    drop(class.intercept(sel!(b), wraps("hook"))?);
    assert_eq!(LOG.take(), [""; 0]);
    Ok(())
}

#[test]
fn fetching_a_body_or_moving_an_object_to_the_class_initializes() -> Outcome {
    logging_family!();
    assert!(unused("Fetched").implementation(sel!(a)).is_some());
    assert_eq!(LOG.take(), ["initialize Fetched"]);
    new::<Base>().set_class(unused("MovedTo"))?;
    assert_eq!(LOG.take(), ["initialize MovedTo"]);
    Ok(())
}

#[test]
fn a_question_initializes_before_it_asks_the_resolver() {
    logging_family!();
    assert!(!unused("Asked").instances_respond_to(sel!(absent)));
    assert_eq!(LOG.take(), ["initialize Asked", "resolve Asked"]);
}

#[test]
fn the_first_message_sees_what_the_initializer_changed() -> Outcome {
    logging_family!();
    let mut builder = ClassBuilder::new("SelfMade", unused("AboveSelfMade"))?;
    builder.set_initialize(|class| {
        class.metaclass().add_method(sel!(kind), wraps("swizzled")).unwrap();
    });
    assert_eq!(msg_send![builder.register()?, kind => String], "swizzled(kind)");
    Ok(())
}

#[test]
fn a_categorys_initializer_replaces_the_classs_for_built_subclasses_too() -> Outcome {
    logging_family!();
    #[objc_category(Eager)]
    impl Base {
        #[initialize]
        fn instead(class: Class) {
            LOG.push(format!("category {class}"));
        }
    }
    unused("UnderCategory").instantiate()?;
    assert_eq!(LOG.take(), ["category UnderCategory"]);
    Ok(())
}
