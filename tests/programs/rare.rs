//! Cases that random programs reach too rarely for the short run to check.

use objc_core::prelude::*;

#[test]
fn an_object_interception_answers_by_selector_where_there_is_no_body() {
    #[objc_class]
    #[derive(Default)]
    struct Hollow {
        base: Object,
    }

    #[objc_methods]
    impl Hollow {
        #[dynamic]
        fn size(&self) -> u32;
    }

    let hollow = Id::new(Hollow::default());
    let _guard = hollow.intercept(sel!(size), imp!(|_: &Hollow| -> u32 { 7 })).unwrap();
    assert_eq!(hollow.perform_with(sel!(size), &mut []).unwrap().take::<u32>(), Some(7));
}

#[test]
fn a_first_message_meets_the_interception_that_initialize_puts_on_the_class_object() {
    #[objc_class]
    struct Late {
        base: Object,
    }

    #[objc_methods]
    impl Late {
        #[initialize]
        fn initialize(class: Class) {
            Object::intercept(&class, sel!(size), imp!(|_: Class| -> u32 { 7 })).unwrap().forever();
        }

        #[class_method]
        fn size(_class: Class) -> u32 {
            1
        }
    }

    assert_eq!(Late::size(Class::named("Late").unwrap()), 7);
}

#[test]
fn an_object_interception_that_changes_the_class_goes_on_to_the_class_that_it_began_with() {
    let class = |name: &'static str| {
        let mut builder = ClassBuilder::new(name, Class::of::<Object>()).unwrap();
        builder.add_method(sel!(stage), imp!(|_: &Object| -> String { name.into() })).unwrap();
        builder.register().unwrap()
    };
    let (object, moth) = (class("Larva").instantiate().unwrap(), class("Moth"));
    let hatch = imp!(|this: &Object| -> String {
        this.set_class(moth).unwrap();
        original!()
    });
    let _guard = object.intercept(sel!(stage), hatch).unwrap();
    assert_eq!([(); 2].map(|()| msg_send![object, stage => String]), ["Larva", "Moth"]);
}
