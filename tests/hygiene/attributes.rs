//! Attributes inside a body, and other crates' attributes on a method.

use objc_core::prelude::*;

use crate::selectors;

#[objc_class]
#[derive(Default)]
struct Clock {
    base: Object,
}

#[objc_protocol]
trait Chime {
    fn chime(&self) -> &'static str;
}

#[objc_methods]
impl Clock {
    fn name(&self) -> &'static u64 {
        #![cfg(not(test))]
        &7
    }

    fn wind(&self, turns: u32) {
        //! Winds it up.
        #![expect(unused_variables)]
        #![cfg_attr(test, selector("windBy:"))]
    }

    #[load]
    fn at_start() {
        #![cfg(not(test))]
        missing();
    }

    #[fallible::returns_its_name]
    fn tick(&self) -> &'static str {}

    #[cfg_attr(test, fallible::returns_its_name)]
    #[class_method]
    fn r#type(_: Class) -> &'static str {}
}

#[objc_category(Tags)]
impl Clock {
    #[selector("tag")]
    fn name(&self) -> usize {
        16
    }

    pub fn absent(&self) -> Missing {
        #![cfg(not(test))]
    }

    pub fn plain_and_absent() -> Missing {
        #![cfg(not(test))]
    }

    pub fn tock(&self) -> &'static str {
        #![fallible::returns_its_name]
    }
}

#[objc_methods]
impl Chime for Clock {
    #[fallible::returns_its_name]
    fn chime(&self) -> &'static str {}
}

#[test]
fn an_inner_attribute_means_what_its_outer_form_does() {
    let class = Class::of::<Clock>();
    assert_eq!(selectors(class), ["chime", "tag", "tick", "tock", "windBy:"]);
    assert_eq!(class.declaration(sel!(windBy:)).unwrap().about().doc, "Winds it up.");
    assert_eq!(Id::new(Clock::default()).name(), 16);
}

#[test]
fn another_attribute_sees_the_methods_own_name() {
    let clock = Id::new(Clock::default());
    assert_eq!([clock.tick(), clock.tock(), clock.chime()], ["tick", "tock", "chime"]);
    assert_eq!(Clock::r#type(clock.class()), "r#type");
}
