//! Building and running the Objective-C programs in `benches/peers`.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub const NO_LIBOBJC2: &str =
    "libobjc2 is left out: set LIBOBJC2 to an installation's prefix, with lib/libobjc.a.";

/// One program, built against one runtime.
pub struct Peer {
    pub name: &'static str,
    pub program: PathBuf,
}

impl Peer {
    /// Runs it with these environment variables, and returns each row that it prints.
    pub fn run(&self, variables: &[(&str, &str)]) -> Result<Vec<(String, f64)>> {
        let parse = |line: &str| {
            let (row, time) = line.split_once('\t').ok_or("a peer printed a line with no tab")?;
            Ok((row.to_owned(), time.parse()?))
        };
        output(Command::new(&self.program).envs(variables.iter().copied()))?
            .lines()
            .map(parse)
            .collect()
    }
}

pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(
            format!("{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr)).into()
        );
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// Peers get their best case: optimised, and linked statically where that is possible.
pub fn compile(name: &'static str, compiler: &str, source: &str, flags: &[&str]) -> Result<Peer> {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{source}-{name}"));
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/peers/{source}.m"));
    output(
        Command::new(compiler)
            .args(["-O2", "-std=gnu11", "-w"])
            .arg(source)
            .args(flags)
            .arg("-o")
            .arg(&program),
    )?;
    Ok(Peer { name, program })
}

/// A program that needs no Foundation, built for GCC's runtime and, if `LIBOBJC2` says where it is
/// installed, for libobjc2.
pub fn bare(source: &str) -> Result<Vec<Peer>> {
    let mut peers = vec![for_gcc(source, &[])?];
    peers.extend(for_libobjc2("libobjc2", source, &[])?);
    Ok(peers)
}

pub fn for_gcc(source: &str, options: &[&str]) -> Result<Peer> {
    let flags = [options, &["-Wl,-Bstatic", "-lobjc", "-Wl,-Bdynamic"]].concat();
    compile("GCC", "gcc", source, &flags)
        .map_err(|error| format!("{error}\nOn Debian, install the package `gobjc`.").into())
}

/// `None` unless `LIBOBJC2` says where it is installed.
pub fn for_libobjc2(name: &'static str, source: &str, options: &[&str]) -> Result<Option<Peer>> {
    let Ok(prefix) = env::var("LIBOBJC2") else { return Ok(None) };
    let clang = env::var("CLANG").unwrap_or("clang".into());
    let (headers, library) = (format!("-I{prefix}/include"), format!("{prefix}/lib/libobjc.a"));
    let flags = ["-fobjc-runtime=gnustep-2.2", &headers, &library, "-lstdc++", "-lm", "-lpthread"];
    compile(name, &clang, source, &[options, &flags].concat()).map(Some)
}
