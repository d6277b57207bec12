//! `cargo bench --bench compile`: the compile time, size and start-up time of a generated program
//! on our classes, beside the same program on plain traits and on objc2. An argument gives the number
//! of classes.
//!
//! Each class has ten methods, and each method is sent once; ours are typed and untyped by turns.
//! Leaving out the sends, and then the methods too, gives the cost of each. Dependencies are built
//! beforehand, and incremental compilation is off. objc2's program is only checked, since linking it
//! would need an Objective-C runtime.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const METHODS: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum Library {
    PlainTraits,
    Ours,
    Objc2,
}

/// One of the kinds of method that a class has by turns. `BIAS` in the body stands for a field.
struct Shape {
    parameter: &'static str,
    result: &'static str,
    body: &'static str,
    argument: &'static str,
}

const SHAPES: [Shape; 3] = [
    Shape { parameter: "x: i64", result: "i64", body: "x + BIAS", argument: "total" },
    Shape {
        parameter: "text: &str",
        result: "usize",
        body: "text.len() + BIAS as usize",
        argument: "\"text\"",
    },
    Shape {
        parameter: "x: f64",
        result: "String",
        body: "format!(\"{x} {}\", BIAS)",
        argument: "1.5f64",
    },
];

/// The nearest to [`SHAPES`] that Objective-C's calling convention allows.
const OBJC2_SHAPES: [Shape; 3] = [
    Shape { parameter: "x: i64", result: "i64", body: "x + BIAS", argument: "total" },
    Shape {
        parameter: "text: &NSObject",
        result: "usize",
        body: "text.hash() + BIAS as usize",
        argument: "any",
    },
    Shape {
        parameter: "x: f64",
        result: "f64",
        body: "format!(\"{x} {}\", BIAS).len() as f64",
        argument: "1.5f64",
    },
];

/// The source of one method, and of the send to it.
struct Method {
    declaration: String,
    definition: String,
    send: String,
}

impl Library {
    fn name(self) -> &'static str {
        match self {
            Self::PlainTraits => "Plain traits",
            Self::Ours => "objc-core",
            Self::Objc2 => "objc2",
        }
    }

    fn imports(self) -> &'static str {
        match self {
            Self::PlainTraits => "",
            Self::Ours => "use objc_core::prelude::*;",
            Self::Objc2 => {
                "use objc2::{AnyThread, DefinedClass, define_class, msg_send, rc::Retained};
                 use objc2::runtime::{NSObject, NSObjectProtocol};
                 struct Ivars { bias: i64 }"
            }
        }
    }

    fn method(self, class: usize, index: usize) -> Method {
        let (shapes, bias) = match self {
            Self::Objc2 => (&OBJC2_SHAPES, "self.ivars().bias"),
            Self::PlainTraits | Self::Ours => (&SHAPES, "self.bias"),
        };
        let Shape { parameter, result, body, argument } = shapes[index % shapes.len()];
        let name = format!("m{class}_{index}");
        let signature = format!("fn {name}(&self, {parameter}) -> {result}");
        let attribute =
            if self == Self::Objc2 { format!("#[unsafe(method({name}:))]") } else { String::new() };
        let send = match self {
            Self::PlainTraits => format!("any.{name}({argument})"),
            Self::Ours if index.is_multiple_of(2) => format!("msg_send![it, {name}: {argument}]"),
            Self::Ours => format!("msg_send![any, {name}: {argument} => {result}]"),
            Self::Objc2 => format!("unsafe {{ msg_send![any, {name}: {argument}] }}"),
        };
        Method {
            declaration: format!("{signature};\n"),
            definition: format!("{attribute} {signature} {{ {} }}\n", body.replace("BIAS", bias)),
            send: format!("std::hint::black_box::<{result}>({send});\n"),
        }
    }

    fn class(self, name: &str, methods: &[Method]) -> String {
        let declarations: String = methods.iter().map(|method| &*method.declaration).collect();
        let definitions: String = methods.iter().map(|method| &*method.definition).collect();
        match self {
            Self::PlainTraits => format!(
                "struct {name} {{ bias: i64 }}
                 trait Is{name} {{ {declarations} }}
                 impl Is{name} for {name} {{ {definitions} }}"
            ),
            Self::Ours => format!(
                "#[objc_class] struct {name} {{ base: Object, bias: i64 }}
                 #[objc_methods] impl {name} {{ {definitions} }}"
            ),
            Self::Objc2 => format!(
                "define_class! {{
                     #[unsafe(super(NSObject))] #[ivars = Ivars] struct {name};
                     impl {name} {{ {definitions} }}
                 }}"
            ),
        }
    }

    /// Statements that make `it`, an instance of the class, and `any`, the same with its type erased.
    fn instance(self, name: &str) -> String {
        match self {
            Self::PlainTraits => format!(
                "let it = std::sync::Arc::new({name} {{ bias: total }}); let any: &dyn Is{name} = &*it;"
            ),
            Self::Ours => format!(
                "let it = Id::new({name} {{ base: Object::new(), bias: total }}); let any: &Object = &it;"
            ),
            Self::Objc2 => format!(
                "let it = {name}::alloc().set_ivars(Ivars {{ bias: total }});
                 let it: Retained<{name}> = unsafe {{ msg_send![super(it), init] }};
                 let any: &NSObject = &it;"
            ),
        }
    }

    fn program(self, classes: usize, methods: usize, has_sends: bool) -> String {
        let mut items = format!("#![allow(unused)]\n{}\n", self.imports());
        let mut calls = String::new();
        for class in 0..classes {
            let name = format!("C{class}");
            let methods: Vec<_> = (0..methods).map(|index| self.method(class, index)).collect();
            let sends: String =
                methods.iter().filter(|_| has_sends).map(|method| &*method.send).collect();
            let (definition, instance) = (self.class(&name, &methods), self.instance(&name));
            // Inlined, all of these would make one huge `main`, and optimising that outweighs the rest.
            items += &format!(
                "{definition}
                 #[inline(never)]
                 fn use{class}(total: i64) {{ {instance} let any = std::hint::black_box(any); {sends} }}\n"
            );
            calls += &format!("use{class}(std::hint::black_box(1));\n");
        }
        let start_up = if self == Self::Ours { "objc_core::load().unwrap();" } else { "" };
        format!(
            "{items}
             fn main() {{
                 let start = std::time::Instant::now();
                 {start_up}
                 println!(\"{{:.1?}}\", start.elapsed());
                 {calls}
             }}"
        )
    }
}

/// The package that the generated programs are built in.
struct Package(PathBuf);

impl Package {
    fn create() -> Result<Self> {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compile");
        fs::create_dir_all(folder.join("src"))?;
        let core = Path::new(env!("CARGO_MANIFEST_DIR")).join("objc-core");
        let manifest = format!(
            "[workspace]\n[package]\nname = 'generated'\nedition = '2024'\n\
             [dependencies]\nobjc-core = {{ path = {core:?} }}\n\
             objc2 = {{ version = '0.6', features = ['gnustep-2-1'], optional = true }}\n\
             [lints.cargo]\nunused_dependencies = 'allow'\n\
             [profile.release]\nstrip = true\n"
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;
        Ok(Self(folder))
    }

    /// The seconds that Cargo takes over `program`, once its dependencies are built.
    fn time(&self, program: &str, arguments: &[&str]) -> Result<f64> {
        self.run_cargo("fn main() {}", arguments)?;
        let start = Instant::now();
        self.run_cargo(program, arguments)?;
        Ok(start.elapsed().as_secs_f64())
    }

    fn run_cargo(&self, program: &str, arguments: &[&str]) -> Result<()> {
        fs::write(self.0.join("src/main.rs"), program)?;
        let mut command = Command::new(env!("CARGO"));
        command.args(arguments).args(["--quiet", "--target-dir", "target"]);
        command.current_dir(&self.0).env("CARGO_INCREMENTAL", "0");
        if command.status()?.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
    }

    /// The seconds for `cargo check`, a debug build and a release build, and the bytes of the last.
    fn measure(&self, program: &str) -> Result<[f64; 4]> {
        let check = self.time(program, &["check"])?;
        let debug = self.time(program, &["build"])?;
        let release = self.time(program, &["build", "--release"])?;
        Ok([check, debug, release, fs::metadata(self.binary())?.len() as f64])
    }

    fn binary(&self) -> PathBuf {
        self.0.join("target/release/generated").with_extension(env::consts::EXE_EXTENSION)
    }
}

fn main() -> Result<()> {
    let classes = env::args().skip(1).find_map(|argument| argument.parse().ok()).unwrap_or(200);
    let package = Package::create()?;

    println!(
        "| {classes} classes | `cargo check`, s | Debug build, s | Release build, s | Stripped size, KiB | Start-up |"
    );
    println!("|-|-:|-:|-:|-:|-:|");
    let objc2 = Library::Objc2.program(classes, METHODS, true);
    let check = package.time(&objc2, &["check", "--features", "objc2"])?;
    println!("| {} | {check:.1} | | | | |", Library::Objc2.name());

    let mut parts = String::new();
    for library in [Library::PlainTraits, Library::Ours] {
        let bare = package.measure(&library.program(classes, 0, false))?;
        let declared = package.measure(&library.program(classes, METHODS, false))?;
        let whole = package.measure(&library.program(classes, METHODS, true))?;

        let [check, debug, release, bytes] = whole;
        let (name, size) = (library.name(), bytes / 1024.0);
        let output = String::from_utf8(Command::new(package.binary()).output()?.stdout)?;
        let start_up = if library == Library::Ours { output.trim() } else { "" };
        println!("| {name} | {check:.1} | {debug:.1} | {release:.1} | {size:.0} | {start_up} |");

        for (part, with, without) in [("method", declared, bare), ("send", whole, declared)] {
            let each = |at: usize| (with[at] - without[at]) / (classes * METHODS) as f64;
            let [check, debug, release] = [0, 1, 2].map(|at| each(at) * 1e3);
            let bytes = each(3);
            parts += &format!(
                "| {name}, each {part} | {check:.2} | {debug:.2} | {release:.2} | {bytes:.0} |\n"
            );
        }
    }
    println!(
        "\n| | `cargo check`, ms | Debug build, ms | Release build, ms | Bytes |\n|-|-:|-:|-:|-:|"
    );
    print!("{parts}");
    Ok(())
}
