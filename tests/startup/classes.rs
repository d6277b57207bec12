//! Classes and categories with loads, declared in nearly the reverse of the order that those run in.

use objc_core::prelude::*;

use crate::support::Log;

pub static LOG: Log = Log::new();

/// What the load that runs first does, once it has logged itself.
pub static DURING_FIRST_LOAD: Ivar<fn()> = Ivar::new(|| ());

/// Gives a class, or a category on it, a load that logs the class that it gets.
macro_rules! logged_load {
    ($class:ident, $block:meta, $prefix:literal) => {
        #[$block]
        impl $class {
            #[load]
            fn at_start(class: Class) {
                LOG.push(format!("{}{class}", $prefix));
            }
        }
    };
}

logged_load!(Lamb, objc_category(Wool), "Wool on ");
logged_load!(Mammal, objc_category(Echo, after = Stripes), "Echo on ");

#[objc_category(Stripes)]
impl Zebra {
    #[load]
    fn paint(class: Class) {
        LOG.push(format!("Stripes on {class}"));
    }

    fn stripes(&self) -> u32 {
        26
    }
}

logged_load!(Mammal, objc_category(Fur), "Fur on ");

#[objc_class(after = Zebra)]
struct Flea {
    base: Object,
}
logged_load!(Flea, objc_methods, "");

#[objc_class]
#[derive(Default)]
pub struct Zebra {
    base: Mammal,
}
logged_load!(Zebra, objc_methods, "");

/// Has no load of its own.
#[objc_class]
struct Lamb {
    base: Mammal,
}

#[objc_class]
struct Bat {
    base: Mammal,
}
logged_load!(Bat, objc_methods, "");

#[objc_class]
#[derive(Default)]
pub struct Mammal {
    base: Object,
}
logged_load!(Mammal, objc_methods, "");

#[objc_category(Announcing)]
impl Object {
    #[initialize]
    fn announce(class: Class) {
        if class.superclass().is_some() {
            LOG.push(format!("initialize {class}"));
        }
    }
}

#[objc_class]
#[derive(Default)]
pub struct Aardvark {
    base: Object,
}

#[objc_methods]
impl Aardvark {
    #[load]
    fn at_start() {
        LOG.push("Aardvark");
        DURING_FIRST_LOAD.get()();
    }

    pub fn load(&self) {
        LOG.push("a method named load");
    }
}
