//! What a failed send says, and where.

use std::error::Error;

use objc_core::prelude::*;
use objc_core::{ClassError, LoadError, SendErrorKind};

use crate::family::{Base, Sub, untyped};
use crate::support::{DropCounter, DropToken, assert_mentions, panic_of};

#[test]
fn an_unknown_selector_names_the_receiver_and_the_nearest_selector() {
    let object = untyped::<Sub>();
    let error = try_msg_send![object, introduse => ()].unwrap_err();
    assert_eq!(
        error.to_string(),
        format!(
            "-[Sub introduse]: unrecognized selector sent to instance {object:p}; \
             did you mean `introduce`?"
        )
    );
    assert_eq!(error.kind(), SendErrorKind::Unrecognized);
    assert_eq!((error.class(), error.selector()), (Some(object.class()), sel!(introduse)));
}

#[test]
fn a_missing_label_suggests_the_whole_selector() {
    let error = try_msg_send![untyped::<Sub>(), repeat: "a" => ()].unwrap_err();
    assert_mentions(error, &["did you mean `repeat:times:`?"]);
}

#[test]
fn a_message_to_the_wrong_side_names_the_right_one() {
    let error = try_msg_send![Class::of::<Sub>(), title => ()].unwrap_err();
    let start = "+[Sub title]: unrecognized selector sent to class 0x";
    assert_mentions(error, &[start, "-[Sub title] exists, so send it to an instance"]);
    let error = try_msg_send![untyped::<Sub>(), lineage => ()].unwrap_err();
    assert_mentions(error, &["+[Sub lineage] exists, so send it to the class"]);
}

#[test]
fn a_failed_send_panics_at_its_caller() {
    let (object, selector) = (untyped::<Sub>(), sel!(fly));
    let failures = [
        (line!(), panic_of(|| msg_send![object, fly => ()])),
        (line!(), panic_of(|| msg_send![object, (selector) => ()])),
        (line!(), panic_of(|| msg_send![object, fly; fn()])),
        (line!(), panic_of(|| msg_send![Some(&object), fly => ()])),
        (line!(), panic_of(|| msg_send![object.class(), fly => ()])),
        (line!(), panic_of(|| msg_send![object, add: 5 => u64])),
    ];
    for (line, panic) in failures {
        assert_eq!((&*panic.file, panic.line), (file!(), line), "{}", panic.message);
        assert_mentions(panic.message, &["[Sub "]);
    }
}

#[test]
fn a_bare_number_is_refused_before_the_body_runs() {
    let object = untyped::<Base>();
    assert_eq!(msg_send![object, add: 1u64 => u64], 1);
    let error = try_msg_send![object, add: 5 => u64].unwrap_err();
    assert_eq!(error.kind(), SendErrorKind::Mismatch);
    assert_mentions(
        error,
        &["-[Base add:]", "`fn(u64) -> u64`", "`fn(i32) -> u64`", "u64` for a bare"],
    );
    assert_eq!(msg_send![object, add: 0u64 => u64], 1);
}

#[test]
fn a_wrong_result_type_is_refused_before_the_body_runs() {
    let object = untyped::<Base>();
    let error = try_msg_send![object, add: 5u64 => i64].unwrap_err();
    assert_mentions(error, &["`fn(u64) -> u64`", "`fn(u64) -> i64`", "`=> u64`"]);
    assert_eq!(msg_send![object, add: 0u64 => u64], 0);
}

#[test]
fn an_untyped_send_does_not_coerce_references() {
    let text = String::from("a");
    let error = try_msg_send![untyped::<Base>(), repeat: &text, times: 1usize => String];
    assert_mentions(error.unwrap_err(), &["fn(&String, usize)", "pass `&str` as argument 0"]);
}

#[test]
fn owned_arguments_are_dropped_once_however_a_send_fails() {
    #[objc_class]
    #[derive(Default)]
    struct Fumbler {
        base: Object,
    }

    #[objc_methods]
    impl Fumbler {
        fn fumble(&self, _token: DropToken) -> u8 {
            panic!("fumbled")
        }
    }

    let (object, drops) = (untyped::<Fumbler>(), DropCounter::new());
    let failures: [&dyn Fn(); 6] = [
        &|| msg_send![object, unknown: drops.token()],
        &|| _ = msg_send![object, fumble: drops.token() => String],
        &|| _ = msg_send![object, fumble: drops.token() => u8],
        &|| msg_send![object, fumble: drops.token() => ()],
        &|| _ = Fumbler::default().fumble(drops.token()),
        &|| object.perform(sel!(fumble:), (drops.token(),)).unwrap(),
    ];
    for (at, fail) in failures.iter().cycle().take(12).enumerate() {
        panic_of(fail);
        assert_eq!(drops.count(), at + 1);
    }
}

#[test]
fn errors_cross_threads_and_unwrap_to_their_advice() {
    fn boxed<E: Error + Send + Sync + 'static>(error: E) -> Box<dyn Error + Send + Sync> {
        error.into()
    }
    const _: fn(LoadError) -> Box<dyn Error + Send + Sync> = boxed;

    let class: ClassError = Class::named("Absent").unwrap_err();
    let send = try_msg_send![untyped::<Sub>(), fly => ()].unwrap_err();
    for error in [boxed(class), boxed(send)] {
        assert_eq!(format!("{error:?}"), error.to_string());
    }
}
