//! `cfg` and `cfg_attr`. `cfg(test)` is true here, and `cfg(not(test))` is false.

use objc_core::prelude::*;

use crate::selectors;

#[objc_class]
#[derive(Default)]
struct Animal {
    base: Object,
}

#[objc_methods]
impl Animal {
    fn legs(&self) -> u32 {
        4
    }
}

#[test]
fn an_override_that_is_left_out_leaves_the_inherited_method() {
    #[objc_class]
    #[derive(Default)]
    struct Bird {
        base: Animal,
    }

    #[objc_methods]
    impl Bird {
        #[cfg(not(test))]
        #[overrides]
        fn legs(&self, missing: Missing) -> Missing {
            missing
        }

        #[cfg_attr(test, cfg(not(test)))]
        fn wings(&self) -> Missing {}

        #[cfg(not(test))]
        #[load]
        fn at_start() {}
    }

    assert_eq!(Id::new(Bird::default()).legs(), 4);
    assert_eq!(selectors(Class::of::<Bird>()), Vec::<String>::new());
}

#[test]
fn methods_of_one_name_under_opposite_conditions_are_no_duplicates() {
    #[objc_class]
    #[derive(Default)]
    struct Spider {
        base: Animal,
    }

    #[objc_methods]
    impl Spider {
        #[cfg(not(test))]
        fn legs(&self) -> u32 {
            0
        }

        #[cfg(test)]
        fn legs(&self) -> u32 {
            8
        }
    }

    #[objc_category(Eyes)]
    impl Spider {
        #[cfg(test)]
        pub fn eyes(&self) -> u32 {
            6
        }

        #[cfg(not(test))]
        pub fn eyes(&self) -> Missing {}
    }

    let spider = Id::new(Spider::default());
    assert_eq!((Animal::legs(&spider), spider.eyes()), (8, 6));
}

#[test]
fn mistakes_in_what_is_left_out_are_not_reported() {
    #[objc_class]
    struct Fossil {
        base: Object,
        #[cfg(not(test))]
        #[property]
        age: u32,
    }

    #[objc_methods]
    impl Fossil {
        #[cfg(not(test))]
        async fn wake<T>(&mut self) {}

        #[cfg(not(test))]
        more_methods!();

        #[cfg_attr(test, dynamic)]
        fn age(&self) -> u32;
    }

    assert!(Class::of::<Fossil>().declaration(sel!(age)).is_some());
    assert_eq!(selectors(Class::of::<Fossil>()), Vec::<String>::new());
}

#[test]
fn a_marker_inside_cfg_attr_follows_its_condition() {
    #[objc_class]
    #[derive(Default)]
    struct Fish {
        base: Object,
        #[cfg_attr(test, property, doc = "How many fins.")]
        fins: Ivar<u32>,
        #[cfg_attr(not(test), property)]
        scales: Ivar<u32>,
    }

    #[objc_methods]
    impl Fish {
        #[cfg_attr(test, cfg_attr(test, selector("swimTo:"), inline))]
        #[cfg_attr(not(test), selector("sinkTo:"))]
        fn swim(&self, depth: u32) -> u32 {
            depth + self.scales.get()
        }

        #[cfg_attr(test, class_method)]
        fn habitat(class: Class) -> String {
            format!("{class} lives in water")
        }

        #[cfg_attr(test, init)]
        #[rustfmt::skip]
        fn ready(&self) { self.set_fins(5) }

        #[rustfmt::skip]
        fn gills(&self) -> &'static str { "two" }
    }

    let (fish, class) = (Id::new(Fish::default()), Class::of::<Fish>());
    assert_eq!(selectors(class), ["fins", "gills", "set_fins:", "swimTo:"]);
    assert_eq!((fish.fins(), fish.gills(), msg_send![fish, swimTo: 3]), (5, "two", 3));
    assert_eq!(msg_send![class, habitat => String], "Fish lives in water");
}

#[test]
fn an_attribute_beside_a_marker_in_cfg_attr_stays_on_its_field() {
    #[objc_class]
    struct Snail {
        base: Object,
        #[cfg_attr(test, property, cfg(not(test)))]
        legs: Ivar<Missing>,
        #[cfg(test)]
        shell: u8,
        #[cfg(not(test))]
        shell: Missing,
    }

    assert_eq!(Id::new(Snail { base: Object::new(), shell: 1 }).shell, 1);
    assert_eq!(format!("{:?}", Class::of::<Snail>().fields()), "[shell: u8]");
}

#[test]
fn a_protocol_requires_only_the_methods_that_are_compiled() {
    #[objc_protocol]
    trait Flier {
        #[cfg(not(test))]
        fn land(&self, on: Missing);

        #[cfg_attr(test, optional)]
        fn glide(&self) -> bool;

        #[cfg_attr(not(test), optional)]
        fn wings(&self) -> u32;
    }

    #[objc_class]
    #[derive(Default)]
    struct Bee {
        base: Object,
    }

    #[objc_methods]
    impl Flier for Bee {
        #[cfg(not(test))]
        fn land(&self, on: Missing) {}

        fn wings(&self) -> u32 {
            4
        }
    }

    let flier: Id<dyn Flier> = Id::upcast(Id::new(Bee::default()));
    assert_eq!((flier.glide(), flier.wings()), (None, 4));
    assert_eq!(Protocol::of::<dyn Flier>().methods().len(), 2);
}
