//! A lint level on a method does what it does on a plain one. Warnings are errors in this crate, and
//! so is an expectation that goes unfulfilled.

use objc_core::prelude::*;

/// A type that warns wherever it is named.
#[deprecated]
pub type Years = u32;

/// A class.
#[objc_class]
#[derive(Default)]
#[expect(non_snake_case)]
pub struct Legacy {
    base: Object,
    /// A property whose accessors warn.
    #[deprecated]
    #[property]
    pub weight: Ivar<u32>,
    #[property]
    shoeSize: Ivar<u32>,
}

/// Writes the same methods, told apart by their names, for a block of each kind.
macro_rules! methods {
    (#[$attribute:meta] $unused:ident $camel:ident $old:ident $wide:ident $bare:ident $both:ident) => {
        #[$attribute]
        impl Legacy {
            #[expect(unused_variables, reason = "raised in the body")]
            fn $unused(&self, ignored: u32) {}

            #[expect(non_snake_case)]
            fn $camel(&self) {}

            /// Warns its callers.
            #[deprecated]
            #[must_use]
            #[expect(deprecated)]
            pub fn $old(&self) -> Years {
                7
            }

            #[cfg_attr(test, allow(clippy::type_complexity, clippy::ptr_arg))]
            fn $wide(&self, _: &Vec<Vec<Box<(u32, u32, u32, Vec<(u8, u8, u8, u8)>)>>>) {}

            #[expect(missing_docs)]
            pub fn $bare(&self) {}

            #[expect(non_snake_case, unused_mut)]
            fn $both(&self, mut value: u32) -> u32 {
                value
            }
        }
    };
}

methods!(#[objc_methods] unused camelCase old wide bare bothKinds);
methods!(#[objc_category(Extras)] unused2 camelCase2 old2 wide2 bare2 bothKinds2);

#[objc_methods]
#[expect(unused_variables, clippy::ptr_arg)]
impl Legacy {
    fn count(&self, items: &Vec<u32>, ignored: u32) -> usize {
        items.len()
    }
}

#[objc_category(Counting)]
#[expect(unused_variables, non_snake_case)]
impl Legacy {
    fn countAgain(&self, ignored: u32) {}
}

/// A protocol.
#[objc_protocol]
pub trait Aged {
    /// Warns its callers.
    #[deprecated]
    #[allow(deprecated)]
    fn age(&self) -> Years;

    #[expect(missing_docs, non_snake_case)]
    #[optional]
    fn birthYear(&self) -> u32;
}

#[objc_methods]
impl Aged for Legacy {
    fn age(&self) -> u32 {
        9
    }
}

#[test]
fn what_is_deprecated_warns_its_callers_alone() {
    let legacy = Id::new(Legacy::default());
    #[expect(deprecated)]
    legacy.set_weight(5);
    #[expect(deprecated)]
    let weight = legacy.weight();
    #[expect(deprecated)]
    let own = legacy.old();
    #[expect(deprecated)]
    let of_category = legacy.old2();
    #[expect(deprecated)]
    let of_protocol = Id::upcast::<dyn Aged>(legacy).age();
    assert_eq!([weight, own, of_category, of_protocol], [5, 7, 7, 9]);
}

#[objc_methods]
impl Legacy {
    /// Takes a number by reference, which is no fault in a public method.
    #[fallible::fallible]
    pub fn lace(&self, size: &u32) {
        self.set_shoeSize(*size);
    }
}

#[test]
fn an_attribute_macro_that_keeps_the_signature_is_accepted() {
    let legacy = Id::new(Legacy::default());
    legacy.lace(&42);
    assert_eq!(legacy.shoeSize(), 42);
}
