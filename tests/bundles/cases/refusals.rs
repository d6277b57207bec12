use std::fs;
use std::path::{Path, PathBuf};

use api::{Dog, events};
use objc_core::prelude::*;
use objc_core::{Bundle, BundleErrorKind as Kind};

use crate::support::{assert_mentions, in_own_process};
use crate::workshop::{Workshop, open};

/// Opening `path` fails with this kind and these words, changes nothing, and leaves nothing behind
/// for the next bundle to bring in.
#[track_caller]
fn assert_refused(path: &Path, is_kind: fn(&Kind) -> bool, words: &[&str]) {
    let dog = Id::new(Dog::default());
    for _ in 0..2 {
        let error = open(path).unwrap_err();
        assert!(is_kind(error.kind()) && error.path() == path, "{error}");
        assert_mentions(&error, words);
        assert_mentions(&error, &[path.to_str().unwrap()]);
    }
    assert_eq!(dog.sound(), "...");
    assert!(events().is_empty() && Bundle::all().is_empty());

    open(Workshop::new().plugin("zoo", &[])).unwrap();
    assert_eq!(events(), ["Lion", "Cub", "Voices", "Agility"]);
    assert!(Class::named("Cow").is_err() && Protocol::named("Livestock").is_none());
}

/// The farm, with `new` written over the start of a line of its stamp.
fn restamped(workshop: &Workshop, line: usize, new: &str) -> PathBuf {
    const START: &[u8] = b"objc-core bundle\nrustc ";
    let path = workshop.plugin("farm", &[]);
    let mut bytes = fs::read(&path).unwrap();
    let stamp = bytes.windows(START.len()).position(|window| window == START).unwrap();
    let line = bytes[stamp..].split_mut(|&byte| byte == b'\n').nth(line).unwrap();
    line[..new.len()].copy_from_slice(new.as_bytes());
    fs::write(&path, bytes).unwrap();
    path
}

#[test]
fn a_missing_file() {
    in_own_process(|| {
        let is_kind = |kind: &Kind| matches!(kind, Kind::Read(it) if it.kind() == std::io::ErrorKind::NotFound);
        assert_refused(&Workshop::new().path("absent"), is_kind, &["cannot be read"]);
    });
}

#[test]
fn a_file_that_is_no_plugin() {
    in_own_process(|| {
        let workshop = Workshop::new();
        fs::write(workshop.path("empty"), "").unwrap();
        let is_kind = |kind: &Kind| matches!(kind, Kind::NotABundle);
        for path in [workshop.path("empty"), std::env::current_exe().unwrap()] {
            assert!(is_kind(open(path).unwrap_err().kind()));
        }
        assert_refused(&workshop.plugin("stranger", &[]), is_kind, &["no plug-in", "bundle!"]);
    });
}

#[test]
fn a_file_that_the_system_cannot_load() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let path = workshop.plugin("farm", &[]);
        fs::write(&path, &fs::read(&path).unwrap()[4..]).unwrap();
        assert_refused(&path, |kind| matches!(kind, Kind::System(_)), &["cannot load it"]);
    });
}

#[test]
fn a_plugin_with_its_own_runtime() {
    in_own_process(|| {
        let mut workshop = Workshop::new();
        workshop.rebuild_api("rlib", "", &[]);
        let is_kind = |kind: &Kind| matches!(kind, Kind::OwnRuntime);
        assert_refused(&workshop.plugin("farm", &[]), is_kind, &["own copy", "dylib"]);
    });
}

#[test]
fn a_plugin_from_another_compiler() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let is_kind = |kind: &Kind| matches!(kind, Kind::OtherCompiler { .. });
        let words = ["built by rustc 0.", "the host by rustc 1."];
        assert_refused(&restamped(&workshop, 1, "rustc 0"), is_kind, &words);
    });
}

#[test]
fn a_plugin_from_another_version_of_the_runtime() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let is_kind = |kind: &Kind| matches!(kind, Kind::OtherVersion { .. });
        assert_refused(&restamped(&workshop, 2, "9"), is_kind, &["objc-core 9."]);
    });
}

#[test]
fn a_plugin_for_another_program() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let is_kind = |kind: &Kind| matches!(kind, Kind::UnknownApi { .. });
        assert_refused(&restamped(&workshop, 3, "cad"), is_kind, &["for `cad`"]);
    });
}

#[test]
fn a_plugin_built_against_an_edited_api() {
    in_own_process(|| {
        let mut workshop = Workshop::new();
        workshop.rebuild_api("dylib", "pub struct Leash;", &[]);
        let is_kind = |kind: &Kind| matches!(kind, Kind::OtherApiSources { .. });
        assert_refused(&workshop.plugin("farm", &[]), is_kind, &["another build of `api`"]);
    });
}

/// Cargo passes another `-C metadata` for other features, profiles and dependencies.
#[test]
#[cfg(unix)]
fn a_plugin_built_against_the_api_with_other_settings() {
    in_own_process(|| {
        let mut workshop = Workshop::new();
        workshop.rebuild_api("dylib", "", &["-Cmetadata=other"]);
        let is_kind = |kind: &Kind| matches!(kind, Kind::OtherApiBuild(_));
        assert_refused(&workshop.plugin("farm", &[]), is_kind, &["another build of the API"]);
    });
}

#[test]
fn a_plugin_with_one_method_that_clashes() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let is_kind = |kind: &Kind| matches!(kind, Kind::Conflict(_));
        let words = ["nothing was attached", "-[Animal speak]", "farm.rs:"];
        assert_refused(&workshop.plugin("farm", &["--cfg=clashing"]), is_kind, &words);

        open(workshop.plugin("farm", &[])).unwrap();
        assert_eq!(Class::named("Cow").unwrap().instantiate().unwrap().class().name(), "Cow");
    });
}
