//! A host that uses the runtime before `main`. The API's library has registered its classes by
//! then, and the host has not.
#![cfg(target_os = "linux")]

use api::{Dog, events, log};
use objc_core::prelude::*;

#[objc_category(Barking)]
impl Dog {
    #[load]
    fn load() {
        log("Barking");
    }

    #[overrides]
    pub fn sound(&self) -> String {
        "woof".into()
    }
}

/// Its priority puts it before the host's registrations.
#[used]
#[unsafe(link_section = ".init_array.00200")]
static CONSTRUCTOR: extern "C" fn() = {
    extern "C" fn use_the_runtime() {
        log(&Id::new(Dog::default()).speak());
    }
    use_the_runtime
};

#[test]
fn load_attaches_what_was_registered_after_the_first_use() {
    objc_core::load().unwrap();
    assert_eq!(events(), ["Animal", "Dog says ...", "Barking"]);
    assert_eq!(Id::new(Dog::default()).speak(), "Dog says woof");
}
