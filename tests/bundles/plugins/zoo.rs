//! Classes and categories with loads, declared against the order in which those must run.
#![forbid(unsafe_code)]

use api::{Animal, Dog, Pet, log};
use objc_core::prelude::*;

objc_core::bundle!(api);

#[objc_category(Agility, after = Voices)]
impl Pet for Dog {
    #[load]
    fn load() {
        log("Agility");
    }

    fn trick(&self) -> String {
        "jumps".into()
    }
}

#[objc_category(Voices)]
impl Animal {
    #[load]
    fn load() {
        log("Voices");
    }

    #[class_method]
    #[overrides]
    pub fn kingdom(_: Class) -> String {
        "zoo animals".into()
    }

    #[overrides]
    pub fn sound(&self) -> String {
        "grr".into()
    }

    pub fn legs(&self) -> u32 {
        4
    }
}

#[objc_class]
#[derive(Default)]
struct Cub {
    base: Lion,
}

#[objc_methods]
impl Cub {
    #[load]
    fn load() {
        log("Cub");
    }
}

#[objc_class]
#[derive(Default)]
struct Lion {
    base: Animal,
}

#[objc_methods]
impl Lion {
    #[load]
    fn load() {
        log("Lion");
    }

    #[overrides]
    fn sound(&self) -> String {
        msg_send![super(self), sound].to_uppercase()
    }
}
