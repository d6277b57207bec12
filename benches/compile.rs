//! `cargo bench --bench compile`: the compile time, size and start-up time of a generated program
//! on our classes, beside the same program on plain traits. An argument gives the number of classes.
//!
//! Each class has ten methods, and each method is sent once, typed and untyped by turns. Leaving out
//! the sends, and then the methods too, gives the cost of each. Dependencies are built beforehand,
//! and incremental compilation is off.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const METHODS: usize = 10;

/// The parameters, result, body and arguments that the methods take turns at.
const SHAPES: [(&str, &str, &str, &str); 3] = [
    ("x: i64", "i64", "x + self.bias", "total"),
    ("text: &str", "usize", "text.len() + self.bias as usize", "\"text\""),
    ("x: f64", "String", "format!(\"{x} {}\", self.bias)", "1.5f64"),
];

fn program(classes: usize, methods: usize, has_sends: bool, is_ours: bool) -> Result<String> {
    let mut text = String::from("#![allow(unused)]\n");
    text += if is_ours { "use objc_core::prelude::*;\n" } else { "" };
    let mut main = String::new();
    for class in 0..classes {
        let (mut declarations, mut definitions, mut sends) =
            (String::new(), String::new(), String::new());
        for method in 0..methods {
            let (parameters, result, body, argument) = SHAPES[method % SHAPES.len()];
            let name = format!("m{class}_{method}");
            writeln!(declarations, "fn {name}(&self, {parameters}) -> {result};")?;
            writeln!(definitions, "fn {name}(&self, {parameters}) -> {result} {{ {body} }}")?;
            let send = match (is_ours, method % 2) {
                (true, 0) => format!("msg_send![it, {name}: {argument}]"),
                (true, _) => format!("msg_send![any, {name}: {argument} => {result}]"),
                (false, _) => format!("any.{name}({argument})"),
            };
            if has_sends {
                writeln!(sends, "std::hint::black_box({send});")?;
            }
        }
        let (items, objects) = match is_ours {
            true => (
                format!(
                    "#[objc_class] struct C{class} {{ base: Object, bias: i64 }} #[objc_methods] impl C{class}"
                ),
                format!(
                    "let it = Id::new(C{class} {{ base: Object::new(), bias: total }}); let any: &Object = &it;"
                ),
            ),
            false => (
                format!(
                    "struct C{class} {{ bias: i64 }} trait T{class} {{ {declarations} }} impl T{class} for C{class}"
                ),
                format!(
                    "let it = std::sync::Arc::new(C{class} {{ bias: total }}); let any: &dyn T{class} = &*it;"
                ),
            ),
        };
        writeln!(text, "{items} {{ {definitions} }}")?;
        // Otherwise all of these become one huge `main`, and optimising that outweighs the rest.
        writeln!(text, "#[inline(never)]")?;
        writeln!(
            text,
            "fn use{class}(total: i64) {{ {objects} let any = std::hint::black_box(any); {sends} }}"
        )?;
        writeln!(main, "use{class}(std::hint::black_box(1));")?;
    }
    let start_up = if is_ours { "objc_core::load().unwrap();" } else { "" };
    let timed = format!(
        "let start = std::time::Instant::now(); {start_up} println!(\"{{:.1?}}\", start.elapsed());"
    );
    Ok(format!("{text}fn main() {{ {timed} {main} }}"))
}

fn cargo(project: &Path, arguments: &[&str]) -> Result<f64> {
    let start = Instant::now();
    let mut command = Command::new(env!("CARGO"));
    let status = command
        .args(arguments)
        .arg("--quiet")
        .current_dir(project)
        .env("CARGO_INCREMENTAL", "0")
        .status()?;
    if status.success() {
        Ok(start.elapsed().as_secs_f64())
    } else {
        Err(format!("{command:?} failed").into())
    }
}

/// The seconds for `cargo check`, a debug build and a release build, and the bytes of the last.
fn measure(project: &Path, program: &str) -> Result<[f64; 4]> {
    let time = |arguments| -> Result<f64> {
        fs::write(project.join("src/main.rs"), "fn main() {}")?;
        cargo(project, arguments)?;
        fs::write(project.join("src/main.rs"), program)?;
        cargo(project, arguments)
    };
    let [check, debug, release] =
        [time(&["check"])?, time(&["build"])?, time(&["build", "--release"])?];
    Ok([check, debug, release, fs::metadata(binary(project))?.len() as f64])
}

fn binary(project: &Path) -> PathBuf {
    project.join("target/release/generated").with_extension(env::consts::EXE_EXTENSION)
}

fn main() -> Result<()> {
    let classes = env::args().skip(1).find_map(|argument| argument.parse().ok()).unwrap_or(200);
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compile");
    fs::create_dir_all(project.join("src"))?;
    let core = Path::new(env!("CARGO_MANIFEST_DIR")).join("objc-core");
    let manifest = format!(
        "[workspace]\n[package]\nname = 'generated'\nedition = '2024'\n[dependencies]\n\
         objc-core = {{ path = {core:?} }}\n[profile.release]\nstrip = true\n"
    );
    fs::write(project.join("Cargo.toml"), manifest)?;

    println!(
        "| {classes} classes | `cargo check`, s | Debug build, s | Release build, s | Stripped size, KiB | Start-up |"
    );
    println!("|-|-:|-:|-:|-:|-:|");
    let mut parts = String::new();
    for (name, is_ours) in [("Plain traits", false), ("objc-core", true)] {
        let measure =
            |methods, has_sends| measure(&project, &program(classes, methods, has_sends, is_ours)?);
        let [bare, declared, whole] =
            [measure(0, false)?, measure(METHODS, false)?, measure(METHODS, true)?];
        let [check, debug, release, bytes] = whole;
        let start_up = String::from_utf8(Command::new(binary(&project)).output()?.stdout)?;
        let (size, start_up) = (bytes / 1024.0, if is_ours { start_up.trim() } else { "" });
        println!("| {name} | {check:.1} | {debug:.1} | {release:.1} | {size:.0} | {start_up} |");

        for (part, with, without) in [("method", declared, bare), ("send", whole, declared)] {
            let each = |at: usize| (with[at] - without[at]) / (classes * METHODS) as f64;
            let [check, debug, release] = [0, 1, 2].map(|at| each(at) * 1e3);
            writeln!(
                parts,
                "| {name}, each {part} | {check:.2} | {debug:.2} | {release:.2} | {:.0} |",
                each(3)
            )?;
        }
    }
    println!(
        "\n| | `cargo check`, ms | Debug build, ms | Release build, ms | Bytes |\n|-|-:|-:|-:|-:|"
    );
    print!("{parts}");
    Ok(())
}
