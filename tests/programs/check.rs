//! Comparing this runtime's traces with an oracle's, over many programs.

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::{env, thread};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

use crate::program::Step;
use crate::{generate, real, support};

/// Set in a process that is to run the program on its standard input.
const CHILD: &str = "OBJC_CORE_PROGRAM_CHILD";

/// Asserts that random programs, once `prepare` has been through them, give the traces that `oracle`
/// gives, or shows a small one that does not.
///
/// `PROGRAMS` in the environment overrides `count`, and `PROGRAMS_SEED` picks other programs.
///
/// Classes never die and are initialized only once, so each program gets a new process: this test
/// again, as a [`CHILD`]. That also lets a crash be shrunk like any other failure.
pub fn agrees_with(
    oracle: impl Fn(&[Step]) -> Vec<String>,
    prepare: fn(Vec<Step>) -> Vec<Step>,
    count: u32,
) {
    if env::var_os(CHILD).is_some() {
        let input = io::read_to_string(io::stdin()).unwrap();
        let program: Vec<Step> = serde_json::from_str(&input).unwrap();
        let trace = support::watchdog(move || real::run(&program));
        return io::stderr().write_all(trace.join("\n").as_bytes()).unwrap();
    }

    let mut runner = TestRunner::new(Config {
        cases: setting("PROGRAMS").unwrap_or(count),
        rng_seed: RngSeed::Fixed(setting("PROGRAMS_SEED").unwrap_or(0).into()),
        max_shrink_iters: 5000,
        failure_persistence: None,
        ..Config::default()
    });
    let check = |program: &[Step]| compare(&oracle(program), &ours(program));
    let outcome = runner.run(&generate::program().prop_map(prepare), |program| check(&program));
    let Err(TestError::Fail(_, mut program)) = outcome else { return outcome.unwrap() };

    // proptest drops steps before it shrinks indices, which can leave more steps with no part to play.
    for index in (0..program.len()).rev() {
        let rest = program.iter().enumerate().filter(|&(at, _)| at != index);
        let shorter = prepare(rest.map(|(_, step)| step.clone()).collect());
        if check(&shorter).is_err() {
            program = shorter;
        }
    }
    let difference = check(&program).expect_err("the failure did not repeat");
    let steps: Vec<_> = program.iter().map(|step| format!("    {step:?}")).collect();
    panic!("the traces differ for:\n{}\n{difference}", steps.join("\n"));
}

/// The number in the environment variable `name`, if that is set.
pub fn setting(name: &str) -> Option<u32> {
    env::var(name).ok().map(|text| text.parse().expect(name))
}

fn ours(program: &[Step]) -> Vec<String> {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", thread::current().name().unwrap(), "--nocapture"]).env(CHILD, "1");
    trace_of(&mut command, &serde_json::to_string(program).unwrap())
}

/// What `command` writes to standard error once it has read all of `input`, and how it died if it did.
pub fn trace_of(command: &mut Command, input: &str) -> Vec<String> {
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let death = (!output.status.success()).then(|| output.status.to_string());
    String::from_utf8_lossy(&output.stderr).lines().map(String::from).chain(death).collect()
}

fn compare(expected: &[String], found: &[String]) -> Result<(), TestCaseError> {
    const CONTEXT: usize = 12;

    if expected == found {
        return Ok(());
    }
    let same = expected.iter().zip(found).take_while(|(a, b)| a == b).count();
    let show = |lines: &[String]| -> String {
        lines.iter().take(CONTEXT).map(|line| format!("    {line}\n")).collect()
    };
    Err(TestCaseError::fail(format!(
        "the first difference comes after:\n{}expected:\n{}found:\n{}",
        show(&found[same.saturating_sub(CONTEXT)..same]),
        show(&expected[same..]),
        show(&found[same..]),
    )))
}
