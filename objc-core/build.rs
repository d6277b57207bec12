//! Records the compiler's version, which a bundle and its host must have in common.

use std::env;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_BUNDLES").is_some() {
        let rustc = env::var_os("RUSTC").expect("Cargo names the compiler");
        let output = Command::new(rustc).arg("--version").output().expect("the compiler runs");
        let version = String::from_utf8_lossy(&output.stdout);
        println!("cargo::rustc-env=OBJC_CORE_COMPILER={}", version.trim());
    }
}
