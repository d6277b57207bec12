//! A dungeon with its mods, and what the keys do to it.

use std::error::Error;
use std::ops::ControlFlow;
use std::path::PathBuf;

use objc_core::Id;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::dungeon::Dungeon;
use crate::map::Direction;
use crate::mod_folder::ModFolder;
use crate::scripting;

pub struct Game {
    pub dungeon: Id<Dungeon>,
    pub mods: ModFolder,
}

impl Game {
    /// The same mods, seed and keys give the same game.
    pub fn new(folder: PathBuf, seed: u64) -> Result<Self, Box<dyn Error>> {
        let dungeon = Dungeon::new(seed);
        let mods = ModFolder::open(folder, scripting::sandbox(&dungeon, seed)?)
            .map_err(|error| format!("the folder of mods cannot be read: {error}"))?;
        dungeon.start();
        Ok(Self { dungeon, mods })
    }

    /// Picks up changes to the mods.
    pub fn tick(&mut self) {
        for message in self.mods.poll() {
            self.dungeon.log(&message);
        }
    }

    /// Breaks if the player quits.
    pub fn press(&self, key: KeyEvent) -> ControlFlow<()> {
        let walk = |direction| self.dungeon.play_turn(Some(direction));
        match key.code {
            KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => {
                return ControlFlow::Break(());
            }
            KeyCode::Char('q') | KeyCode::Esc => return ControlFlow::Break(()),
            KeyCode::Char('h') | KeyCode::Left => walk(Direction::Left),
            KeyCode::Char('j') | KeyCode::Down => walk(Direction::Down),
            KeyCode::Char('k') | KeyCode::Up => walk(Direction::Up),
            KeyCode::Char('l') | KeyCode::Right => walk(Direction::Right),
            KeyCode::Char(' ' | '.') => self.dungeon.play_turn(None),
            KeyCode::Char('n') => self.dungeon.start(),
            _ => {}
        }
        ControlFlow::Continue(())
    }
}
