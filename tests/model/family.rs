//! A hierarchy that no test changes: `Sub` and `Sibling` extend `Base`, and `Leaf` extends `Sub`.

use objc_core::prelude::*;

#[objc_class]
#[derive(Clone, Debug, Default)]
pub struct Base {
    base: Object,
    pub count: Ivar<u64>,
}

#[objc_methods]
impl Base {
    #[class_method]
    pub fn lineage(class: Class) -> String {
        format!("Base for {class}")
    }

    #[class_method]
    pub fn make(class: Class) -> Option<Id<Object>> {
        class.instantiate().ok()
    }

    pub fn title(&self) -> String {
        "base".into()
    }

    pub fn introduce(&self) -> String {
        format!("I am {}", self.title())
    }

    pub fn add(&self, amount: u64) -> u64 {
        self.count.update(|count| {
            *count += amount;
            *count
        })
    }

    pub fn repeat(&self, text: &str, times: usize) -> String {
        text.repeat(times)
    }
}

#[objc_class]
#[derive(Clone, Debug, Default)]
pub struct Sub {
    base: Base,
}

#[objc_methods]
impl Sub {
    #[class_method]
    #[overrides]
    pub fn lineage(class: Class) -> String {
        format!("Sub, {}", msg_send![super(class), lineage => String])
    }

    #[overrides]
    pub fn title(&self) -> String {
        format!("sub of {}", msg_send![super(self), title])
    }

    pub fn introduce_as_base(&self) -> String {
        msg_send![super(self), introduce]
    }
}

#[objc_class]
#[derive(Clone, Debug, Default)]
pub struct Leaf {
    base: Sub,
}

#[objc_class]
#[derive(Clone, Debug, Default)]
pub struct Sibling {
    base: Base,
}

/// A new `T` whose type is forgotten, so that sends to it are checked at run time.
pub fn untyped<T: ObjcClass>() -> Id<Object> {
    Class::of::<T>().instantiate().unwrap()
}
