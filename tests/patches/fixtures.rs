//! Each test has a class and patch names of its own, so that they can run side by side.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use objc_core::Patch;
use objc_core::prelude::*;

#[objc_protocol]
pub trait Marked {}

/// An instance of a new class, whose methods `a` and `b` return their names.
pub struct Subject {
    pub class: Class,
    pub object: Id<Object>,
}

impl Subject {
    pub fn new() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);

        let name = format!("Subject{}", COUNT.fetch_add(1, Relaxed));
        let mut builder = ClassBuilder::new(&name, Class::of::<Object>()).unwrap();
        builder.add_method(sel!(a), says("a")).unwrap().add_method(sel!(b), says("b")).unwrap();
        let class = builder.register().unwrap();
        Self { class, object: class.instantiate().unwrap() }
    }

    pub fn name(&self, name: &str) -> String {
        format!("{}-{name}", self.class)
    }

    pub fn patch(&self, name: &str) -> Patch {
        Patch::new(&self.name(name))
    }

    /// A patch that wraps `a` in its name.
    pub fn wrapping(&self, name: &'static str) -> Patch {
        self.patch(name).intercept(self.class, sel!(a), wraps(name))
    }

    /// A patch that replaces `a` with a body that wraps the one beneath in its name.
    pub fn replacing(&self, name: &'static str) -> Patch {
        self.patch(name).replace_method(self.class, sel!(a), wraps(name))
    }

    pub fn send(&self, selector: Sel) -> String {
        self.object.perform(selector, ()).unwrap()
    }

    pub fn a(&self) -> String {
        msg_send![self.object, a => String]
    }
}

pub fn says(text: &'static str) -> Imp {
    imp!(move |_: &Object| -> String { text.to_owned() })
}

pub fn wraps(text: &'static str) -> Imp {
    imp!(move |_: &Object| -> String { format!("{text}({})", original!()) })
}

pub fn number() -> Imp {
    imp!(|_: &Object| -> u32 { 7 })
}
