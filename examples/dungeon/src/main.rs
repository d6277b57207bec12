//! A terminal game whose rules Lua mods change while it runs.
//!
//! ```sh
//! cargo run --example dungeon -- [FOLDER OF MODS] [SEED]
//! ```
//!
//! Edit a file in `examples/dungeon/mods` as you play. The game has no bindings for Lua: mods reach the
//! `pub` methods in [`entities`] and [`dungeon`], and [`scripting`] is all that sets them up.

mod dungeon;
mod entities;
mod game;
mod map;
mod mod_folder;
mod scripting;
#[cfg(test)]
mod tests;
mod text;
mod view;

use std::error::Error;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use ratatui::DefaultTerminal;
use ratatui::crossterm::event;

use crate::game::Game;

const USAGE: &str = "usage: dungeon [FOLDER OF MODS] [SEED]";

/// The mods that come with the game.
const MODS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/mods");

/// How often the folder of mods is read.
const TICK: Duration = Duration::from_millis(150);

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("dungeon: {}", text::printable(&error.to_string()));
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let folder = arguments.next().map_or(MODS.into(), PathBuf::from);
    let seed = match arguments.next() {
        Some(seed) => seed.to_string_lossy().parse().map_err(|_| {
            format!("the seed `{}` is not a whole number from 0 up; {USAGE}", seed.display())
        })?,
        None => fastrand::u64(..),
    };
    if arguments.next().is_some() {
        return Err(format!("too many arguments; {USAGE}").into());
    }
    if !folder.is_dir() {
        return Err(format!("`{}` is not a folder; {USAGE}", folder.display()).into());
    }
    if !io::stdout().is_terminal() {
        return Err("the output is not a terminal; run the game in one".into());
    }

    let mut game = Game::new(folder, seed)?;
    // This restores the terminal when the closure returns, and on a panic.
    Ok(ratatui::run(|terminal| play(terminal, &mut game))?)
}

fn play(terminal: &mut DefaultTerminal, game: &mut Game) -> io::Result<()> {
    let mut last_tick = Instant::now();
    loop {
        terminal.draw(|frame| view::draw(frame, game))?;
        if event::poll(TICK.saturating_sub(last_tick.elapsed()))?
            && let Some(key) = event::read()?.as_key_press_event()
            && game.press(key).is_break()
        {
            return Ok(());
        }
        if last_tick.elapsed() >= TICK {
            game.tick();
            last_tick = Instant::now();
        }
    }
}
