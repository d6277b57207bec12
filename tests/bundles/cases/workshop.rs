//! Compiles the fixtures against the very libraries that this test is linked to.

use std::collections::BTreeSet;
use std::env::{self, consts};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use objc_core::{Bundle, BundleError};
use tempfile::TempDir;

const HERE: &str = env!("CARGO_MANIFEST_DIR");

pub fn open(path: impl AsRef<Path>) -> Result<Bundle, BundleError> {
    // SAFETY: the tests open only what they have built from the fixtures.
    unsafe { Bundle::open(path) }
}

/// A directory to build in.
pub struct Workshop {
    directory: TempDir,
    api: Vec<PathBuf>,
}

impl Workshop {
    /// Also starts the runtime, and forgets the events of that.
    pub fn new() -> Self {
        objc_core::load().unwrap();
        api::events();
        Self::without_starting()
    }

    pub fn without_starting() -> Self {
        let directory = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        Self { directory, api: files_of("api") }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Builds `plugins/{name}.rs`, always to the same path.
    pub fn plugin(&self, name: &str, flags: &[&str]) -> PathBuf {
        self.build(&Path::new(HERE).join(format!("plugins/{name}.rs")), name, flags)
    }

    /// Builds the plug-in `name` from `source`, always to the same path.
    pub fn plugin_from(&self, name: &str, source: &str, flags: &[&str]) -> PathBuf {
        let file = self.path(&format!("{name}.rs"));
        fs::write(&file, source).unwrap();
        self.build(&file, name, flags)
    }

    fn build(&self, source: &Path, name: &str, flags: &[&str]) -> PathBuf {
        let output = self.path(&library(name));
        let mut rustc = rustc(source, &output);
        rustc.env("CARGO_MANIFEST_DIR", self.directory.path());
        run(rustc.arg("--crate-type=cdylib").args(externals("api", &self.api)).args(flags));
        output
    }

    /// Builds the API anew, with `addition` in its source. Later plug-ins are built against that.
    pub fn rebuild_api(&mut self, crate_type: &str, addition: &str, flags: &[&str]) {
        let source = self.path("src/lib.rs");
        fs::create_dir_all(self.path("src")).unwrap();
        fs::write(&source, [include_str!("../api/src/lib.rs"), addition].concat()).unwrap();
        let file = if crate_type == "rlib" { "libapi.rlib".into() } else { library("api") };
        self.api = vec![self.path(&file)];
        let mut rustc = rustc(&source, &self.api[0]);
        rustc.env("CARGO_MANIFEST_DIR", self.directory.path()).arg("-Cprefer-dynamic");
        run(rustc.args(["--crate-name=api", "--crate-type", crate_type]).args(flags));
    }
}

fn library(name: &str) -> String {
    format!("{}{name}{}", consts::DLL_PREFIX, consts::DLL_SUFFIX)
}

/// Every library that Cargo built for this test, with the name of its crate.
static LIBRARIES: LazyLock<Vec<(String, PathBuf)>> = LazyLock::new(|| {
    let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["test", "--no-run", "--offline", "--message-format=json", "--profile", profile]);
    let messages = run(cargo.arg("--ignore-rust-version").current_dir(HERE));

    let mut libraries = Vec::new();
    for line in messages.lines() {
        let message: serde_json::Value = serde_json::from_str(line).unwrap();
        for file in message["filenames"].as_array().into_iter().flatten() {
            let name = message["target"]["name"].as_str().unwrap();
            libraries.push((name.to_owned(), file.as_str().unwrap().into()));
        }
    }
    libraries
});

/// The code and the metadata of a crate that this test is linked to.
fn files_of(name: &str) -> Vec<PathBuf> {
    let files = LIBRARIES.iter().filter(|(library, _)| library == name);
    files.map(|(_, file)| file.clone()).collect()
}

fn externals(name: &str, files: &[PathBuf]) -> Vec<String> {
    files.iter().map(|file| format!("--extern={name}={}", file.display())).collect()
}

fn rustc(source: &Path, output: &Path) -> Command {
    let mut rustc = Command::new(Path::new(env!("CARGO")).with_file_name("rustc"));
    rustc.arg(source).args(["--edition=2024", "-o"]).arg(output);
    rustc.args(externals("objc_core", &files_of("objc_core")));
    let directories: BTreeSet<_> = LIBRARIES.iter().filter_map(|(_, file)| file.parent()).collect();
    for directory in directories {
        rustc.arg("-L").arg(directory);
    }
    // For a run on another target: its `--target` and its linker.
    rustc.args(env::var("BUNDLE_TEST_FLAGS").unwrap_or_default().split_whitespace());
    rustc
}

/// Returns the standard output.
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
