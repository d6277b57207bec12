//! Every macro with no prelude, and with the usual names taken by something else.

#![no_implicit_prelude]
#![deny(clippy::nursery, rust_2018_idioms, unreachable_pub, unused_qualifications, unused_results)]
#![deny(missing_debug_implementations, trivial_casts, unused_lifetimes)]

use ::objc_core::{Class, Id, Ivar, Object, Weak};
use ::std::primitive::u32;

#[expect(dead_code, non_camel_case_types)]
mod decoys {
    pub(super) type Result<T> = ::std::result::Result<T, ()>;
    pub(super) struct Option;
    pub(super) struct Some;
    pub(super) struct None;
    pub(super) struct Send;
    pub(super) struct Sized;
    pub(super) struct Fn;
    pub(super) struct Sel;
    pub(super) struct str;
    pub(super) struct bool;
    pub(super) mod core {}
    pub(super) mod std {}
    pub(super) mod objc_core {}
}
#[expect(unused_imports)]
use self::decoys::{
    Fn, None, Option, Result, Sel, Send, Sized, Some, bool, core, objc_core, std, str,
};

/// A protocol.
#[::objc_core::objc_protocol]
pub trait Shape: ::std::marker::Send {
    /// A required method.
    fn sides(&self) -> u32;

    /// An optional one.
    #[optional]
    fn scale(&self, by: u32) -> u32;

    /// A class method.
    #[class_method]
    fn dimensions(class: Class) -> u32;
}

/// A class.
#[::objc_core::objc_class]
#[derive(Debug, Default)]
pub struct Polygon {
    base: Object,
    /// A property.
    #[property]
    pub corners: Ivar<u32>,
    /// A weak property.
    #[property]
    pub parent: Ivar<Weak<Self>>,
}

#[::objc_core::objc_methods]
impl Shape for Polygon {
    fn sides(&self) -> u32 {
        self.corners()
    }

    #[class_method]
    fn dimensions(_: Class) -> u32 {
        2
    }
}

/// A subclass.
#[::objc_core::objc_class(after = Polygon)]
#[derive(Debug, Default)]
pub struct Square {
    base: Polygon,
}

#[::objc_core::objc_methods]
impl Square {
    #[init]
    fn ready(&self) {
        self.set_corners(3);
    }

    /// An override.
    #[overrides]
    pub fn sides(&self) -> u32 {
        ::objc_core::msg_send![super(self), sides] + 1
    }

    /// A method with no body.
    #[dynamic]
    pub fn area(&self) -> u32;
}

#[::objc_core::objc_category(Checks)]
impl Square {
    /// A method of a category.
    ///
    /// # Errors
    /// If there are too few sides.
    pub fn check(&self, least: &u32) -> Result<u32> {
        if self.sides() < *least { Result::Err(()) } else { Result::Ok(self.sides()) }
    }

    #[overrides]
    #[class_method]
    fn dimensions(class: Class) -> u32 {
        ::objc_core::msg_send![super(class), dimensions => u32] * 10
    }
}

#[::std::prelude::v1::test]
fn every_macro_works() {
    use ::objc_core::{current_selector, imp, msg_send, original, sel, try_msg_send};
    use ::std::assert_eq;

    let square = Id::new(<Square as ::std::default::Default>::default());
    let body = imp!(|_: &Square| -> u32 {
        assert_eq!(current_selector!(), sel!(sides));
        original!() * 2
    });
    let _guard = square.intercept(sel!(sides), body).unwrap();
    assert_eq!(msg_send![square, check: &8], Result::Ok(8));
    assert_eq!(msg_send![square, (sel!(check:)): &9; fn(&u32) -> Result<u32>], Result::Err(()));
    assert_eq!(try_msg_send![square.class(), dimensions => u32].unwrap(), 20);
}
