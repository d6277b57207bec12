//! Ordinary Rust signatures work as messages, through every way of sending one.

use std::fmt::{self, Formatter, Write};

use objc_core::SendErrorKind;
use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Shelf {
    base: Object,
    label: String,
}

#[objc_methods]
impl Shelf {
    fn label(&self) -> &str {
        &self.label
    }

    fn letters(&self) -> std::str::Chars<'_> {
        self.label.chars()
    }

    fn longer<'a>(&self, first: &'a str, second: &'a str) -> &'a str {
        if first.len() >= second.len() { first } else { second }
    }

    fn kind(&self) -> &'static str {
        "shelf"
    }

    fn remember(&self, text: &'static str) -> usize {
        text.len()
    }

    fn sum(&self, numbers: &[u32], total: &mut u32) {
        *total = numbers.iter().sum();
    }

    fn write_to(&self, out: &mut dyn Write) -> fmt::Result {
        out.write_str(&self.label)
    }

    fn show(&self, f: &mut Formatter) -> fmt::Result {
        f.pad(&self.label)
    }

    fn or_label(&self, text: Option<&str>) -> String {
        text.unwrap_or(&self.label).to_owned()
    }

    fn run(&self, job: Box<dyn FnOnce(&str) -> usize>) -> usize {
        job(&self.label)
    }

    fn parse(&self, text: String) -> Result<u8, std::num::ParseIntError> {
        text.parse()
    }

    fn large(&self, seed: u64) -> [u64; 32] {
        [seed; 32]
    }

    #[expect(clippy::too_many_arguments)]
    fn mix(
        &self,
        a: u8,
        b: f32,
        c: i64,
        d: f64,
        e: bool,
        f: char,
        g: u128,
        h: (u8, u16),
        i: &str,
    ) -> String {
        format!("{a} {b} {c} {d} {e} {f} {g} {h:?} {i}")
    }

    fn twin(&self) -> Id<Self> {
        Id::new(Self { label: self.label.clone(), ..Self::default() })
    }

    fn label_of(&self, other: &Shelf) -> String {
        other.label.clone()
    }

    fn is_nil(&self, other: Option<Id<Object>>) -> bool {
        other.is_none()
    }
}

fn shelf() -> Id<Shelf> {
    Id::new(Shelf { base: Object::new(), label: "top".into() })
}

fn any() -> Id<Object> {
    Id::upcast(shelf())
}

#[test]
fn typed_sends_coerce_their_arguments() {
    let (shelf, mut total, mut text) = (shelf(), 0, String::new());
    let (numbers, reborrowed) = (vec![1, 2, 3], &mut total);
    msg_send![shelf, sum: &numbers, total: reborrowed];
    assert_eq!(*reborrowed, 6);
    msg_send![shelf, write_to: &mut text].unwrap();
    assert_eq!(msg_send![shelf, or_label: Some(&text)], "top");
    assert_eq!(msg_send![shelf, or_label: None], "top");
    assert_eq!(msg_send![shelf, run: Box::new(|label| label.len())], 3);
}

#[test]
fn a_result_borrows_from_the_receiver() {
    fn through_a_reference(shelf: &Shelf) -> &str {
        msg_send![shelf, label]
    }
    assert_eq!(through_a_reference(&shelf()), "top");
    assert_eq!(shelf().letters().count(), 3);
    assert_eq!(msg_send![shelf(), label].len(), 3);
    assert_eq!(msg_send![any(), label; fn() -> &str], "top");
    assert_eq!(msg_send![any(), letters; fn() -> std::str::Chars<'_>].next(), Some('t'));
}

#[test]
fn a_result_borrows_from_an_argument_and_outlives_the_receiver() {
    let (short, long) = (String::from("a"), String::from("abc"));
    let typed = msg_send![shelf(), longer: &short, second: &long];
    let written =
        msg_send![any(), longer: &short, second: &long; for<'a> fn(&'a str, &'a str) -> &'a str];
    assert_eq!((typed, written), ("abc", "abc"));
}

#[test]
fn lifetimes_are_part_of_a_signature() {
    let (any, text) = (any(), String::from("short-lived"));
    let errors = [
        try_msg_send![any, label => &'static str].map(drop),
        try_msg_send![any, remember: text.as_str() => usize].map(drop),
        try_msg_send![any, longer: "a", second: "b"; fn(&str, &str) -> &str].map(drop),
        try_msg_send![any, longer: "a", second: "b" => ()],
    ];
    assert_eq!(errors.map(|error| error.unwrap_err().kind()), [SendErrorKind::Mismatch; 4]);
    assert_eq!(msg_send![any, kind => &'static str], "shelf");
    assert_eq!(msg_send![any, remember: "ab"; fn(&'static str) -> usize], 2);
}

#[test]
fn untyped_sends_take_owned_values_and_references() {
    let (any, mut total, mut text) = (any(), 0u32, String::new());
    msg_send![any, sum: &[1u32, 2][..], total: &mut total => ()];
    assert_eq!(total, 3);
    assert_eq!(msg_send![any, or_label: Some("x") => String], "x");
    assert_eq!(
        msg_send![any, parse: String::from("7") => Result<u8, std::num::ParseIntError>],
        Ok(7)
    );
    assert_eq!(msg_send![any, large: 9u64 => [u64; 32]], [9; 32]);
    msg_send![any, write_to: &mut text; fn(&mut dyn Write) -> fmt::Result].unwrap();
    assert_eq!(text, "top");
}

#[test]
fn a_formatter_passes_with_a_written_signature() {
    struct Shown(Id<Object>);
    impl fmt::Display for Shown {
        fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
            msg_send![self.0, show: f; fn(&mut Formatter<'_>) -> fmt::Result]
        }
    }
    assert_eq!(format!("{:>5}", Shown(any())), "  top");
}

#[test]
fn many_arguments_of_mixed_kinds_arrive_intact() {
    let expected = "1 2.5 -3 4.5 true x 7 (8, 9) ten";
    assert_eq!(shelf().mix(1, 2.5, -3, 4.5, true, 'x', 7, (8, 9), "ten"), expected);
    let arguments = (1u8, 2.5f32, -3i64, 4.5f64, true, 'x', 7u128, (8u8, 9u16), "ten");
    assert_eq!(any().perform::<String>(sel!(mix:b:c:d:e:f:g:h:i:), arguments).unwrap(), expected);
}

#[test]
fn a_run_time_selector_takes_short_borrows() {
    let (selector, text) = (Sel::new("or_label:"), String::from("local"));
    assert_eq!(msg_send![any(), (selector): Some(text.as_str()) => String], "local");
    assert_eq!(msg_send![any(), (sel!(label)); fn() -> &str], "top");
}

#[test]
fn asking_for_unit_discards_any_result() {
    let any = any();
    assert!(try_msg_send![any, twin => ()].is_ok());
    assert!(try_msg_send![any, label => ()].is_ok());
    assert!(try_msg_send![any, large: 1u64 => ()].is_ok());
}

#[test]
fn an_object_passes_wherever_its_class_fits() {
    let (any, shelf) = (any(), shelf());
    assert_eq!(msg_send![any, label_of: &*any => String], "top");
    assert_eq!(msg_send![any, label_of: any.clone() => String], "top");
    assert!(!msg_send![any, is_nil: &*shelf => bool]);
    assert!(msg_send![any, is_nil: None::<Id<Shelf>> => bool]);
    assert!(msg_send![any, twin => Id<Object>].is_kind_of(Class::of::<Shelf>()));
    assert_eq!((Id::strong_count(&any), Id::strong_count(&shelf)), (1, 1));

    let error = try_msg_send![any, label_of: Id::new(Object::new()) => String].unwrap_err();
    assert_eq!(
        error.to_string(),
        "-[Shelf label_of:]: argument 0 must be `&Shelf`, but is an instance of `Object`"
    );
    let nil = try_msg_send![any, label_of: None::<&Shelf> => String].unwrap_err();
    assert_eq!(nil.kind(), SendErrorKind::WrongClass);
}

#[test]
fn closures_take_the_same_signatures() -> Result<(), objc_core::MethodError> {
    let (shelf, mut total, mut text) = (shelf(), 0, String::new());
    let _guards = [
        shelf.intercept(sel!(label), imp!(|_: &Shelf| -> &str { &original!()[1..] }))?,
        shelf.intercept(
            sel!(longer:second:),
            imp!(for<'a> |_: &Shelf, a: &'a str, b: &'a str| -> &'a str { original!(a.trim(), b) }),
        )?,
        shelf.intercept(
            sel!(sum:total:),
            imp!(|_: &Object, numbers: &[u32], total: &mut u32| {
                original!(&numbers[1..], total);
                *total += 100;
            }),
        )?,
        shelf.intercept(
            sel!(write_to:),
            imp!(|shelf: &Shelf, out: &mut dyn Write| -> fmt::Result {
                write!(out, "<{}>", shelf.label())
            }),
        )?,
    ];
    assert_eq!(shelf.longer("  a  ", "bc"), "bc");
    shelf.sum(&[1, 2, 3], &mut total);
    shelf.write_to(&mut text).unwrap();
    assert_eq!((total, text.as_str()), (105, "<op>"));
    Ok(())
}

#[objc_category(Oddities)]
impl Shelf {
    #[allow(mismatched_lifetime_syntaxes)]
    fn letters_after(&self, prefix: &str) -> std::str::Chars {
        self.label.trim_start_matches(prefix).chars()
    }

    fn collapse(&self) -> ! {
        panic!("collapsed")
    }

    fn absurd(&self, never: !) -> String {
        never
    }
}

#[test]
fn a_result_with_a_hidden_lifetime_borrows_from_the_receiver() {
    let shelf = shelf();
    let letters = shelf.letters_after(&String::from("t"));
    assert_eq!(letters.as_str(), "op");
}

#[test]
fn never_is_a_type_like_any_other() {
    let panic = std::panic::catch_unwind(|| -> u32 { msg_send![any(), collapse => !] });
    assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"collapsed"));
    let error = try_msg_send![any(), absurd: 1u8 => String].unwrap_err();
    assert!(error.to_string().contains("the method is `fn(!) -> String`"), "{error}");
}

#[test]
fn nil_gives_any_default_that_makes_no_object() {
    fn generic<R: Default + 'static>() -> R {
        msg_send![None::<&Object>, anything]
    }
    let nil = None::<Id<Object>>;
    let (number, maybe, list, weak) =
        msg_send![nil, parts => (u8, Option<Id<Shelf>>, Vec<Id<Shelf>>, Weak<Shelf>)];
    assert!(number == 0 && maybe.is_none() && list.is_empty() && weak.upgrade().is_none());
    assert_eq!(generic::<[u8; 2]>(), [0; 2]);
}
