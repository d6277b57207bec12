//! A program whose own library constructor uses the runtime, as the `ctor` crate would let it.
#![cfg(target_os = "linux")]
#![allow(unsafe_code, reason = "a constructor is declared by its link section")]

use std::sync::OnceLock;

use objc_core::prelude::*;
use objc_core::{ClassError, Value};

#[objc_class]
#[derive(Default)]
struct Rooster {
    base: Object,
}

#[objc_category(Crowing)]
impl Rooster {
    pub fn crow(&self, times: usize) -> String {
        "ko".repeat(times)
    }
}

static EARLY: OnceLock<Result<Class, ClassError>> = OnceLock::new();

/// Its priority puts it before every registration.
#[used]
#[unsafe(link_section = ".init_array.00200")]
static CONSTRUCTOR: extern "C" fn() = {
    extern "C" fn use_the_runtime() {
        assert_eq!(Value::new(1u8), Value::Int(1));
        assert_eq!(Sel::lookup("crow:"), None);
        EARLY.get_or_init(|| Class::named("Rooster"));
    }
    use_the_runtime
};

#[test]
fn a_use_that_comes_too_early_says_so_and_spoils_nothing() {
    let error = EARLY.get().unwrap().as_ref().unwrap_err().to_string();
    assert!(error.contains("before `main`"), "{error}");

    let rooster = Class::named("Rooster").unwrap().instantiate().unwrap();
    assert_eq!(rooster.call_with_text("crow", &["2"]).unwrap(), Value::from("koko"));
}
