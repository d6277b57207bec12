//! Runs each example as a user would, and checks what it prints.

mod console;
mod dynamic_properties;
mod editor;
mod load_and_initialize;
mod miss_stages;
mod quickstart;
mod send_by_name;
mod swizzling;
mod undo_manager;

use std::io::Write;
use std::process::{Command, Stdio};
use std::thread;

/// The standard output of the example `name`, which must succeed.
#[track_caller]
fn run(name: &str) -> String {
    run_with_input(name, "")
}

/// As [`run`], with `input` as the example's standard input.
#[track_caller]
fn run_with_input(name: &str, input: &str) -> String {
    // Going through Cargo rebuilds the example, which `cargo test --test examples` does not do.
    let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
    let mut child = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--offline", "--profile", profile, "--example", name])
        // For the older compiler that stands in on other targets.
        .arg("--ignore-rust-version")
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("Cargo starts");

    let mut stdin = child.stdin.take().expect("the input is piped");
    let output = thread::scope(|scope| {
        // An example may exit without reading everything, so a failed write is no error.
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output().expect("the output is readable")
    });
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "`{name}` ended with {}:\n{errors}", output.status);
    String::from_utf8(output.stdout).expect("the output is UTF-8")
}
