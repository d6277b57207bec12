//! An error names the true cause, and its text stays the same whatever happens to the class later.

use std::error::Error;
use std::fmt::Debug;

use objc_core::prelude::*;

use crate::Outcome;
use crate::fixtures::{family, new, relay, says};
use crate::support::assert_mentions;

const LINKER_HINT: &str = "use that_crate as _";

#[track_caller]
fn assert_advises(error: impl ToString, parts: &[&str]) {
    let text = error.to_string();
    assert!(!text.contains(LINKER_HINT), "{text}");
    assert_mentions(text, parts);
}

#[objc_class]
#[derive(Default)]
struct Kite {
    base: Object,
}

#[objc_methods]
impl Kite {
    #[dynamic]
    fn altitude(&self) -> u32;

    fn soar(&self) -> Result<(), SendError> {
        try_msg_send![super(self), soar => ()]
    }

    fn climb(&self, metres: u64) -> u64 {
        metres
    }

    fn show(&self, it: &dyn Debug) -> String {
        format!("{it:?}")
    }
}

#[test]
fn the_linker_is_blamed_only_where_nothing_else_explains_a_miss() {
    let kite = new::<Kite>();
    assert_mentions(try_msg_send![kite, levitate => ()].unwrap_err(), &[LINKER_HINT]);

    assert_advises(try_msg_send![kite, altitude].unwrap_err(), &["has no body", "resolver"]);
    assert_advises(kite.soar().unwrap_err(), &["-[Object soar]", "no superclass has"]);
    let borrowed = try_msg_send![relay(&kite), title; fn() -> &str].map(drop);
    assert_advises(borrowed.unwrap_err(), &["never forwarded"]);
    let proxy = Id::new(Proxy::new());
    assert_advises(try_msg_send![proxy, levitate => ()].unwrap_err(), &["proxy did not forward"]);
}

#[test]
fn advice_on_a_bare_number_does_not_invent_its_value() {
    let any = Id::upcast::<Object>(new::<Kite>());
    let text = try_msg_send![any, climb: 5 => u64].unwrap_err().to_string();
    assert!(text.contains("suffix `u64`") && !text.contains("2u64"), "{text}");
}

#[test]
fn types_that_print_alike_are_told_apart() {
    let any = Id::upcast::<Object>(new::<Kite>());
    let error = try_msg_send![any, show: &1u8 as &dyn Debug => String].unwrap_err();
    assert_advises(error, &["different lifetimes", "write the signature"]);

    mod ours {
        pub struct Spot;
    }
    mod theirs {
        pub struct Spot;
    }
    family!();
    let class = Class::of::<Base>();
    class.add_method(sel!(go:), imp!(|_: &Base, _spot: ours::Spot| {})).unwrap();
    let error = class.replace_method(sel!(go:), imp!(|_: &Base, _spot: theirs::Spot| {}));
    assert_advises(error.unwrap_err(), &["ours::Spot", "theirs::Spot"]);
    let error = try_msg_send![new::<Base>(), go: theirs::Spot => ()].unwrap_err();
    assert_advises(error, &["ours::Spot", "theirs::Spot"]);
}

#[test]
fn an_error_describes_the_class_as_it_was() -> Outcome {
    family!();
    let (class, object) = (Class::of::<Base>(), new::<Base>());
    let errors = || -> [Box<dyn Error>; 4] {
        [
            try_msg_send![object, doubel: 1u32 => u32].unwrap_err().into(),
            try_msg_send![object, colour => String].unwrap_err().into(),
            class.intercept(sel!(colour), says("red")).unwrap_err().into(),
            Class::named("Zeppelinn").unwrap_err().into(),
        ]
    };
    let shown_at_once = errors().map(|error| error.to_string());
    assert_mentions(&shown_at_once[0], &["did you mean `double:`"]);

    let shown_later = errors();
    class.remove_method(sel!(double:))?;
    class.add_method(sel!(color), says("red"))?;
    ClassBuilder::new("Zeppelin", class)?.register()?;
    assert_eq!(shown_later.map(|error| error.to_string()), shown_at_once);
    assert_mentions(&errors()[1], &["did you mean `color`"]);
    Ok(())
}

#[test]
fn a_send_to_an_unusable_class_has_the_class_error_as_its_source() -> Outcome {
    family!();
    let class = ClassBuilder::new("Doomed", Class::of::<Base>())?.register()?;
    class.set_initialize(|_| panic!("no fuel"));
    let error = try_msg_send![class, kind => String].unwrap_err();
    assert!(error.source().is_some_and(|source| source.is::<objc_core::ClassError>()));
    Ok(())
}
