//! A plug-in's own types, from one build to the next.

use std::assert_matches;
use std::fs;

use api::{Dog, events};
use objc_core::prelude::*;
use objc_core::{Bundle, BundleError, BundleErrorKind};

use crate::support::{assert_mentions, in_own_process};
use crate::workshop::{Workshop, open};

const SECOND: (&str, &str) = ("\"first\"", "\"second\"");

/// Builds and opens `maps.rs` with each of these replacements made.
fn open_edited(workshop: &Workshop, edits: &[(&str, &str)]) -> Result<Bundle, BundleError> {
    let mut source = include_str!("../plugins/maps.rs").to_owned();
    for (old, new) in edits {
        assert!(source.contains(old), "{old}");
        source = source.replace(old, new);
    }
    open(workshop.plugin_from("maps", &source, &[]))
}

fn walk() -> String {
    Id::new(Dog::default()).call_with_text("walk", &["7"]).unwrap().to_string()
}

fn new_map() -> Id<Object> {
    Class::named("Map").unwrap().instantiate().unwrap()
}

#[test]
fn a_type_with_the_same_id_and_other_insides_is_refused() {
    in_own_process(|| {
        let workshop = Workshop::new();
        open_edited(&workshop, &[]).unwrap();
        for (edit, name) in [
            (("x: u64", "x: String"), "`maps::Spot`"),
            (("x: u64", "x: f64"), "`maps::Spot`"),
            (("scale: u32", "scale: String"), "`maps::Legend`"),
            (("scale: u32", "scale: u32, unit: String"), "`maps::Map`"),
        ] {
            let error = open_edited(&workshop, &[SECOND, edit]).unwrap_err();
            assert_matches!(error.kind(), BundleErrorKind::Conflict(_));
            assert_mentions(error, &[name, "earlier build", "restart"]);
            assert_eq!(walk(), "first walk to 7");
        }
    });
}

#[test]
fn a_change_is_seen_through_conditions_modules_and_listed_dependencies() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let source = r#"objc_core::bundle!(api, "dependency.rs"); mod inner;"#;
        let build = |inner: &str, dependency: &str, flags| {
            fs::write(workshop.path("inner.rs"), inner).unwrap();
            fs::write(workshop.path("dependency.rs"), dependency).unwrap();
            open(workshop.plugin_from("parts", source, flags))
        };
        let inner = "struct Part(X); #[cfg(wide)] type X = u64; #[cfg(not(wide))] type X = u8;";
        build(inner, "struct Bolt(u8);", &[]).unwrap();

        let error = build(inner, "struct Bolt(u8);", &["--cfg=wide"]).unwrap_err();
        assert_mentions(error, &["`parts::inner::Part`"]);
        assert_mentions(build(inner, "struct Bolt(i8);", &[]).unwrap_err(), &["Bolt`"]);

        // A build that lacks the type does not make the first one's values go away.
        build("", "", &[]).unwrap();
        assert_mentions(build("struct Part(f32);", "", &[]).unwrap_err(), &["Part`"]);
    });
}

#[test]
fn a_type_with_other_members_is_a_new_type() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let mut ids = Vec::new();
        for members in ["marks: u8", "marks: u8, notes: String", "lines: String"] {
            open_edited(&workshop, &[("marks: u8", members)]).unwrap();
            let id: String = msg_send![new_map(), scratch_id];
            assert!(!ids.contains(&id), "{members}");
            ids.push(id);
        }
    });
}

#[test]
fn an_added_field_is_named_as_the_cause() {
    in_own_process(|| {
        let workshop = Workshop::new();
        open_edited(&workshop, &[]).unwrap();

        let error = open_edited(&workshop, &[("x: u64", "x: u64, y: u64")]).unwrap_err();
        assert_mentions(
            error,
            &["`maps::Spot` in its signature", "gained, lost or renamed a field"],
        );

        let edits =
            [("base: Object,", "base: Object, n: u8,"), ("Self { base", "Self { n: 0, base")];
        let error = open_edited(&workshop, &edits).unwrap_err().to_string();
        assert!(error.contains("with other fields") && !error.contains("version"), "{error}");
    });
}

#[test]
fn the_latest_build_parses_makes_and_takes_down_values() {
    in_own_process(|| {
        let workshop = Workshop::new();
        open_edited(&workshop, &[]).unwrap();
        let old = new_map();
        walk();
        assert_eq!(events(), ["first default", "first init", "first parser"]);

        for build in ["second", "third"] {
            open_edited(&workshop, &[("first", build)]).unwrap();
            assert_eq!(walk(), format!("{build} walk to 7"));
            drop(new_map());
            let steps = ["parser", "default", "init", "dealloc", "drop"];
            assert_eq!(events(), steps.map(|step| format!("{build} {step}")));
        }
        drop(old);
        assert_eq!(events(), ["third dealloc", "third drop"]);
    });
}

#[test]
fn an_argument_is_cast_to_the_latest_build_of_a_protocol() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let dog = Id::new(Dog::default());
        open_edited(&workshop, &[]).unwrap();
        dog.call_by_name("follow", &[dog.clone().into()]).unwrap_err();

        let adopted = "trait Guide {} #[objc_category(Guiding)] impl Guide for api::Dog {}";
        open_edited(&workshop, &[("trait Guide {}", adopted)]).unwrap();
        dog.call_by_name("follow", &[dog.clone().into()]).unwrap();
    });
}

#[test]
fn a_generated_type_in_a_signature_is_refused_if_its_size_changes() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let edit = ("struct Spot {\n    x: u64,", "struct Spot {\n    x: Generated,");
        let include = ("const BUILD", "include!(concat!(\"generated\", \".rs\")); const BUILD");
        let build = |ty| {
            fs::write(workshop.path("generated.rs"), format!("type Generated = {ty};")).unwrap();
            open_edited(&workshop, &[edit, include])
        };
        build("u64").unwrap();
        assert_mentions(build("String").unwrap_err(), &["`maps::Spot`", "earlier build"]);
    });
}
