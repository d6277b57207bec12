//! What must not compile, and what the compiler then says. Each case in `ui/` makes one mistake;
//! those in `ui/soundness/` would be undefined behaviour.
//!
//! Every compiler must refuse every case. The wording in the `.stderr` files is that of one version,
//! and is compared on that one alone, so that a newer compiler fails nobody's run. With `CI` set,
//! leaving the comparison out is a failure.
//!
//! After changing a message, run `UI=overwrite cargo test --test ui` and read the difference.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde::Deserialize;

/// The compiler whose wording the `.stderr` files have.
const WORDING_OF: &str = "rustc 1.100.";

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A line of Cargo's JSON output.
#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
enum Event {
    CompilerMessage {
        target: Target,
        message: Diagnostic,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Target {
    src_path: PathBuf,
}

#[derive(Deserialize)]
struct Diagnostic {
    level: String,
    rendered: String,
}

fn cases() -> Vec<PathBuf> {
    let entries = |folder: PathBuf| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = entries(Path::new(ROOT).join("tests/ui")).flat_map(entries);
    files.filter(|file| file.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// Checks the cases as the binaries of one package, and returns what the compiler says of each.
///
/// Checking finds every error in the macros' constants too, since none of those is generic.
fn check(cases: &[PathBuf]) -> BTreeMap<PathBuf, Vec<Diagnostic>> {
    let root = Path::new(ROOT);
    let (core, attributes) = (root.join("objc-core"), root.join("tests/fixtures/fallible"));
    let mut manifest = format!(
        "[workspace]\n[package]\nname = 'ui'\nedition = '2024'\n[lints.rust]\ndead_code = 'allow'\n\
         [dependencies]\nobjc-core = {{ path = {core:?} }}\nfallible = {{ path = {attributes:?} }}\n"
    );
    for case in cases {
        let [name, folder] =
            [case.file_stem(), case.parent().unwrap().file_name()].map(|it| it.unwrap().display());
        writeln!(manifest, "[[bin]]\nname = '{folder}_{name}'\npath = {case:?}").unwrap();
    }
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ui");
    fs::create_dir_all(&package).unwrap();
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    fs::copy(root.join("Cargo.lock"), package.join("Cargo.lock")).unwrap();

    let output = Command::new(env!("CARGO"))
        .args(["check", "--bins", "--keep-going", "--offline", "--message-format=json"])
        .args(["--target-dir", "target"])
        .env("CARGO_INCREMENTAL", "0")
        .current_dir(package)
        .output()
        .unwrap();
    let mut said = BTreeMap::<_, Vec<_>>::new();
    for event in serde_json::Deserializer::from_slice(&output.stdout).into_iter() {
        if let Event::CompilerMessage { target, message } = event.unwrap() {
            said.entry(target.src_path).or_default().push(message);
        }
    }
    let ran = cases.iter().any(|case| said.contains_key(case));
    assert!(ran, "no case was checked:\n{}", String::from_utf8_lossy(&output.stderr));
    said
}

/// What a `.stderr` file has for the diagnostics of its case.
fn wording(diagnostics: &[Diagnostic]) -> String {
    let root = format!("{ROOT}/").replace('\\', "/");
    let normalize = |diagnostic: &Diagnostic| {
        let text = diagnostic.rendered.replace('\\', "/").replace(&root, "");
        unindented(&without_library_source(&without_closure_places(&text)))
    };
    let shown = diagnostics.iter().filter(|diagnostic| diagnostic.level != "failure-note");
    shown.map(normalize).collect::<Vec<_>>().join("\n")
}

/// Shortens `{closure@file:line}`, whose line is the library's for a closure that a macro wrote.
fn without_closure_places(text: &str) -> String {
    let mut parts = text.split("{closure@");
    let start = parts.next().unwrap_or_default().to_owned();
    parts
        .fold(start, |done, part| done + "{closure}" + part.split_once('}').map_or(part, |it| it.1))
}

/// Leaves out the notes that quote a library, whose text and line numbers change with it, and those
/// that name a temporary file.
fn without_library_source(text: &str) -> Vec<&str> {
    let lines: Vec<_> = text.trim_end().lines().collect();
    let continues =
        |line: &str| !["note:", "help:", "= "].iter().any(|it| line.trim_start().starts_with(it));
    let is_elsewhere = |line: &&str| {
        let file = line.trim_start().strip_prefix("--> ");
        file.is_some_and(|file| !file.starts_with("tests/ui/")) || line.contains(".long-type-")
    };
    let mut sections = lines.chunk_by(|_, line| continues(line));
    let error = sections.next().unwrap_or_default();
    let notes = sections.filter(|note| !note.iter().any(is_elsewhere));
    error.iter().chain(notes.flatten()).copied().collect()
}

/// Narrows the margin, which the compiler makes as wide as the longest line number that it shows.
fn unindented(lines: &[&str]) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_numbered =
        |line: &&&str| line.trim_start().starts_with(|first: char| first.is_ascii_digit());
    let excess = lines.iter().filter(is_numbered).map(|line| indent(line)).min().unwrap_or(0);
    lines.iter().map(|line| format!("{}\n", &line[excess.min(indent(line))..])).collect()
}

fn can_compare_wording() -> bool {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let version =
        String::from_utf8(Command::new(rustc).arg("-V").output().unwrap().stdout).unwrap();
    if version.starts_with(WORDING_OF) {
        return true;
    }
    let notice = format!(
        "the wording in tests/ui was NOT compared: it is that of {WORDING_OF}x, not of {version}"
    );
    assert!(env::var_os("CI").is_none(), "{notice}");
    // The test runner hides `eprintln!`, but not this.
    io::stderr().write_all(notice.as_bytes()).unwrap();
    false
}

#[test]
fn mistakes_are_refused_with_advice() {
    let (cases, compares) = (cases(), can_compare_wording());
    let overwrites = env::var_os("UI").is_some_and(|value| value == "overwrite");
    let said = check(&cases);
    let mut failures = String::new();
    for case in &cases {
        let diagnostics = said.get(case).map_or(&[][..], Vec::as_slice);
        let (file, actual) = (case.with_extension("stderr"), wording(diagnostics));
        let expected = fs::read_to_string(&file).unwrap_or_default().replace("\r\n", "\n");
        if !diagnostics.iter().any(|diagnostic| diagnostic.level == "error") {
            writeln!(failures, "{} compiles\n", case.display()).unwrap();
        } else if compares && overwrites {
            fs::write(file, actual).unwrap();
        } else if compares && actual != expected {
            writeln!(
                failures,
                "{} has:\n{expected}\nbut the compiler says:\n{actual}",
                file.display()
            )
            .unwrap();
        }
    }
    assert!(failures.is_empty(), "{failures}");
}
