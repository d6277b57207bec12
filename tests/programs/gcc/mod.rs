//! Running a program on GCC's libobjc, by way of `interpreter.m`.

mod shared;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub use self::shared::shared;
use crate::check::trace_of;
use crate::program::{Body, ClassRef, FUEL, Receiver, Resolver, Side, Step, Via};

static INTERPRETER: LazyLock<PathBuf> = LazyLock::new(|| {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs/gcc/interpreter.m");
    let binary = Path::new(env!("CARGO_TARGET_TMPDIR")).join("interpreter");
    let status = Command::new("gcc")
        .args(["-std=gnu11", "-fobjc-exceptions", "-Wall", "-Werror", &format!("-DFUEL={FUEL}")])
        .args([&source, Path::new("-lobjc"), Path::new("-o"), &binary])
        .status();
    assert!(
        status.is_ok_and(|status| status.success()),
        "gcc could not build {source:?}; on Debian, install the package `gobjc`"
    );
    binary
});

/// The trace of a program that has been through [`shared`].
pub fn run(program: &[Step]) -> Vec<String> {
    trace_of(&mut Command::new(&*INTERPRETER), &list(program.iter().map(step)))
}

/// The interpreter reads nested lists of integers, where a step's first is its letter.
fn step(step: &Step) -> String {
    let (letter, operands) = match *step {
        Step::Send(to, selector, via) => {
            let discarded = u8::from(via == Via::Discarded);
            ('s', format!("{} {selector} {discarded}", receiver(to)))
        }
        Step::RespondsTo(to, selector) => ('q', format!("{} {selector}", receiver(to))),
        Step::Define(superclass, ref methods) => {
            let methods = methods.iter().map(|(meta, selector, it)| {
                format!("({} {selector} {})", u8::from(*meta), body(it))
            });
            ('d', format!("{} {}", class(superclass), list(methods)))
        }
        Step::New(it) => ('n', class(it)),
        Step::SetClass(object, it) => ('c', format!("{object} {}", class(it))),
        Step::Add(at, selector, ref it) => ('a', format!("{} {selector} {}", side(at), body(it))),
        Step::Replace(at, selector, ref it) => {
            ('r', format!("{} {selector} {}", side(at), body(it)))
        }
        Step::Exchange(at, first, second) => ('x', format!("{} {first} {second}", side(at))),
        Step::SetInitializer(it, id, ref step) => {
            ('i', format!("{} ({id} {})", class(it), nested(step.as_deref())))
        }
        Step::SetResolver(at, Resolver { ref selectors, body: ref it, to_owner, answer }) => {
            let selectors = list(selectors.iter().map(usize::to_string));
            let [to_owner, answer] = [to_owner, answer].map(u8::from);
            ('v', format!("{} ({selectors} {} {to_owner} {answer})", side(at), body(it)))
        }
        Step::SetTarget(at, target) => ('t', format!("{} {}", side(at), receiver(target))),
        Step::SetHandler(at, relay) => ('h', format!("{} {}", side(at), list(relay.map(receiver)))),
        _ => unreachable!("{step:?} is not shared"),
    };
    format!("({} {operands})", u32::from(letter))
}

fn nested(it: Option<&Step>) -> String {
    it.map_or("()".to_owned(), step)
}

fn body(body: &Body) -> String {
    format!("({} {} {})", body.id, nested(body.step.as_deref()), u8::from(body.original))
}

fn receiver(receiver: Receiver) -> String {
    match receiver {
        Receiver::Object(index) => format!("(0 {index})"),
        Receiver::Class(index) => format!("(1 {index})"),
        Receiver::This => "()".to_owned(),
    }
}

fn class(class: ClassRef) -> String {
    match class {
        ClassRef::Nth(index) => format!("({index})"),
        ClassRef::Own => "()".to_owned(),
    }
}

fn side(side: Side) -> String {
    format!("({} {})", class(side.class), u8::from(side.meta))
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("({})", Vec::from_iter(items).join(" "))
}
