//! A prompt over a small game world. Type `help`, and press Tab to complete.
//!
//! ```text
//! cargo run --example console
//! echo 'call player attack goblin' | cargo run --example console
//! ```
//!
//! Only [`world`] knows the classes. The rest works by reflection, so a public method or property
//! that is added there can be called, completed, watched and traced at once.

/// As `println!`, but ends quietly once nobody reads the output, as in `console | head`.
macro_rules! say {
    ($($text:tt)*) => {{
        use std::io::Write;
        if writeln!(std::io::stdout(), $($text)*).is_err() {
            std::process::exit(1);
        }
    }};
}

mod commands;
mod complete;
mod names;
mod world;

use std::io::{self, ErrorKind, IsTerminal};

use objc_core::prelude::*;
use rustyline::error::ReadlineError;
use rustyline::{CompletionType, Config, Editor};

use crate::commands::Console;
use crate::complete::Completions;
use crate::names::Names;

fn main() -> rustyline::Result<()> {
    let names = Names::new(Id::upcast(world::create()));
    let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List);
    let mut editor = Editor::with_config(config.build())?;
    editor.set_helper(Some(Completions(names.clone())));

    let is_interactive = io::stdin().is_terminal();
    if is_interactive {
        say!("Type `help` for the commands. Tab completes; Ctrl-D quits.");
    }
    let mut console = Console::new(names);
    while !console.has_quit() {
        let outcome = match editor.readline(if is_interactive { "> " } else { "" }) {
            Ok(line) => console.run(&line),
            Err(ReadlineError::Interrupted) => Ok(()),
            Err(ReadlineError::Eof) => break,
            Err(ReadlineError::Io(error)) if error.kind() == ErrorKind::InvalidData => {
                Err("the line is not UTF-8".into())
            }
            Err(error) => return Err(error),
        };
        if let Err(error) = outcome {
            say!("error: {error}");
        }
    }
    Ok(())
}
