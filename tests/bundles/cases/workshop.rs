//! Compiles the fixtures against the very libraries that this test is linked to.

use std::env::{self, consts};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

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
    api: PathBuf,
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
        Self { directory, api: dependencies().join(library("api")) }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Builds `plugins/{name}.rs`, always to the same path.
    pub fn plugin(&self, name: &str, flags: &[&str]) -> PathBuf {
        let output = self.path(&library(name));
        let mut rustc = rustc(&Path::new(HERE).join(format!("plugins/{name}.rs")), &output);
        run(rustc.arg("--crate-type=cdylib").arg(external("api", &self.api)).args(flags));
        output
    }

    /// Builds the API anew, with `addition` in its source. Later plug-ins are built against that.
    pub fn rebuild_api(&mut self, crate_type: &str, addition: &str, flags: &[&str]) {
        let source = self.path("src/lib.rs");
        fs::create_dir(self.path("src")).unwrap();
        fs::write(&source, [include_str!("../api/src/lib.rs"), addition].concat()).unwrap();
        let file = if crate_type == "rlib" { "libapi.rlib".into() } else { library("api") };
        self.api = self.path(&file);
        let mut rustc = rustc(&source, &self.api);
        rustc.env("CARGO_MANIFEST_DIR", self.directory.path()).arg("-Cprefer-dynamic");
        run(rustc.args(["--crate-name=api", "--crate-type", crate_type]).args(flags));
    }
}

fn library(name: &str) -> String {
    format!("{}{name}{}", consts::DLL_PREFIX, consts::DLL_SUFFIX)
}

fn dependencies() -> PathBuf {
    env::current_exe().unwrap().parent().unwrap().to_owned()
}

/// The build of objc-core that is part of the API library, whose metadata names its file.
fn runtime() -> PathBuf {
    let api = fs::read(dependencies().join(library("api"))).unwrap();
    let api = String::from_utf8_lossy(&api);
    let mut files = fs::read_dir(dependencies()).unwrap().map(|entry| entry.unwrap().path());
    let found = files.find(|file| {
        let name = file.file_name().unwrap().to_string_lossy();
        let suffix = name.strip_prefix("libobjc_core").and_then(|rest| rest.strip_suffix(".rlib"));
        suffix.is_some_and(|suffix| api.contains(suffix))
    });
    found.expect("objc-core was built beside the tests")
}

fn external(name: &str, file: &Path) -> OsString {
    [format!("--extern={name}=").as_ref(), file.as_os_str()].into_iter().collect()
}

fn rustc(source: &Path, output: &Path) -> Command {
    let mut rustc = Command::new(Path::new(env!("CARGO")).with_file_name("rustc"));
    rustc.arg(source).args(["--edition=2024", "-o"]).arg(output);
    rustc.arg(external("objc_core", &runtime())).arg("-L").arg(dependencies());
    // For a run on another target: its `--target`, its linker, and where the macros are.
    rustc.args(env::var("BUNDLE_TEST_FLAGS").unwrap_or_default().split_whitespace());
    rustc
}

fn run(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
