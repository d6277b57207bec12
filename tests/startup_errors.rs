//! A program with every mistake that only start-up can see. Each mistake's lines end in a tag.

mod support;

use objc_core::ClassError;
use objc_core::prelude::*;

use self::support::{Log, assert_mentions, panic_of};

static LOG: Log = Log::new();

#[objc_class]
#[derive(Default)]
struct Animal {
    base: Object,
}

#[objc_methods]
impl Animal {
    #[load]
    fn at_start() {
        LOG.push("loaded");
    }

    #[initialize]
    fn prepare(_class: Class) {} // two initializers

    #[class_method]
    fn census(_class: Class, _year: u16) {} // class override

    fn eat(&self, _grams: u32) {} // override
    fn drink(&self, _litres: f32) {} // redefinition

    fn tidy(&self) {} // private in a subclass
    pub(crate) fn settle(&self) {} // private in a category
    fn stretch(&self) {}
    fn doze(&self) {}

    fn description(&self) -> String {
        "an animal".into()
    }

    #[class_method]
    fn count(_class: Class) {} // private class method
}

// The compiler compares labels with those of a class's own methods, but cannot see a category's.
#[objc_category(Fetching)]
impl Animal {
    fn fetch(&self, _thing: &str, _times: u32) {} // labels
}

mod elsewhere {
    use super::*;

    #[objc_class]
    struct Cat {
        base: Animal,
    }

    #[objc_methods]
    impl Cat {
        fn tidy(&self) {} // private in a subclass

        #[class_method]
        fn count(_class: Class) {} // private class method

        // These two are no mistakes: one is marked, and `Object` has made the other public.
        #[overrides]
        fn stretch(&self) {}

        fn description(&self) -> String {
            "a cat".into()
        }
    }

    #[objc_category(Settling)]
    impl Animal {
        fn settle(&self) {} // private in a category

        #[overrides]
        fn doze(&self) {}
    }
}

#[objc_methods]
impl Animal {
    #[initialize]
    fn prepare_again(_class: Class) {} // two initializers
}

#[objc_class]
#[rustfmt::skip]
struct Leash { base: Object } // duplicate

impl Forward for Leash {}

#[objc_methods]
impl Leash {
    fn does_not_recognize(&self, _selector: Sel) {} // duplicate
}

#[objc_class]
struct Dog {
    base: Animal,
}

#[objc_methods]
impl Dog {
    #[class_method]
    fn census(_class: Class, _year: i16) {} // class override

    fn eat(&self, _grams: u64) {} // override
    fn fetch(&self, _thing: &str, _count: u32) {} // labels
}

#[objc_category(Thirst)]
impl Animal {
    #[selector("drink:")]
    fn gulp(&self, _litres: f64) {} // redefinition
}

#[objc_category(Circus)]
impl Dog {
    fn jump(&self) {} // contest
}

#[objc_category(Sport)]
impl Dog {
    #[selector("jump")]
    fn leap(&self) {} // contest
}

#[objc_category(Head, after = Tail)] // category cycle
impl Dog {}

#[objc_category(Tail, after = Head)] // category cycle
impl Dog {}

#[objc_class(after = Egg)]
#[rustfmt::skip]
struct Chicken { base: Object } // class cycle

#[objc_class(after = Chicken)]
#[rustfmt::skip]
struct Egg { base: Object } // class cycle

/// The one problem that gives the locations of both lines tagged with `tag`.
#[track_caller]
fn problem(tag: &str) -> String {
    let lines = include_str!("startup_errors.rs").lines().zip(1..);
    let tagged = lines.filter(|(text, _)| text.ends_with(&format!("// {tag}")));
    let places: Vec<_> = tagged.map(|(_, line)| format!("{}:{line}", file!())).collect();
    assert_eq!(places.len(), 2);

    let error = objc_core::load().unwrap_err();
    let found: Vec<_> =
        error.problems().filter(|text| places.iter().all(|place| text.contains(place))).collect();
    assert_eq!(found.len(), 1, "looking for {places:?} in: {error}");
    found[0].to_owned()
}

#[test]
fn an_override_with_another_signature_shows_both() {
    assert_mentions(problem("override"), &["-[Dog eat:]", "fn(u64)", "-[Animal eat:]", "fn(u32)"]);
    assert_mentions(problem("class override"), &["+[Dog census:]", "fn(i16)", "fn(u16)"]);
}

#[test]
fn a_category_must_keep_the_signature_of_what_it_redefines() {
    assert_mentions(problem("redefinition"), &["-[Animal drink:]", "fn(f64)", "fn(f32)"]);
}

#[test]
fn an_override_with_other_labels_is_no_silent_second_method() {
    let parts = ["-[Dog fetch:count:]", "-[Animal fetch:times:]", "#[selector("];
    assert_mentions(problem("labels"), &parts);
}

#[test]
fn another_module_cannot_replace_a_private_method_by_chance() {
    let parts = ["-[Cat tidy] would replace -[Animal tidy]", "#[overrides]"];
    assert_mentions(problem("private in a subclass"), &parts);
    assert_mentions(problem("private in a category"), &["-[Animal settle]", "#[overrides]"]);
    assert_mentions(problem("private class method"), &["+[Cat count]", "+[Animal count]"]);
}

#[test]
fn a_hook_cannot_come_from_both_its_trait_and_a_method() {
    assert_mentions(problem("duplicate"), &["-[Leash does_not_recognize:] is already defined"]);
}

#[test]
fn two_blocks_cannot_each_have_an_initializer() {
    assert_mentions(problem("two initializers"), &["`#[initialize]` of `Animal`"]);
}

#[test]
fn two_categories_that_define_one_selector_are_both_named() {
    assert_mentions(problem("contest"), &["`Circus`", "`Sport`", "-[Dog jump]", "after = "]);
}

#[test]
fn a_cycle_of_after_names_its_members() {
    assert_mentions(problem("category cycle"), &["cycle", "`Head`", "`Tail`"]);
    assert_mentions(problem("class cycle"), &["cycle", "`Chicken`", "`Egg`"]);
}

#[test]
fn each_mistake_is_reported_once_and_nothing_else_is() {
    let error = objc_core::load().unwrap_err();
    assert_eq!(error.problems().len(), 12, "{error}");
}

#[test]
fn no_load_runs_and_every_use_fails_with_the_same_report() {
    let error = objc_core::load().unwrap_err();
    assert_eq!(Class::named("Animal"), Err(ClassError::Load(error.clone())));
    let failures = [
        (line!(), panic_of(|| Id::new(Animal::default()))),
        (line!(), panic_of(|| Class::of::<Object>())),
        (line!(), panic_of(|| Class::all())),
    ];
    for (line, panic) in failures {
        assert_eq!((&*panic.file, panic.line), (file!(), line));
        assert_eq!(panic.message, error.to_string());
    }
    assert_eq!(LOG.take(), [""; 0]);
}
