//! Someone who plays, looks at the screen and edits the mods.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::{Buffer, Cell};
use ratatui::crossterm::event::KeyCode;
use tempfile::TempDir;

use crate::entities::{Potion, Stairs};
use crate::game::Game;
use crate::map::Direction;
use crate::view;

const SEED: u64 = 7;

const KEYS: [(KeyCode, Direction); 4] = [
    (KeyCode::Left, Direction::Left),
    (KeyCode::Right, Direction::Right),
    (KeyCode::Up, Direction::Up),
    (KeyCode::Down, Direction::Down),
];

/// Mods patch the classes of the whole process, so one game runs at a time.
static ONE_GAME: Mutex<()> = Mutex::new(());

pub struct Player {
    pub game: Game,
    folder: TempDir,
    /// Last, so that it is released after the game has unloaded its mods.
    _one_game: MutexGuard<'static, ()>,
}

impl Player {
    pub fn new() -> Self {
        let one_game = ONE_GAME.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = TempDir::new().unwrap();
        for name in ["criticals.lua", "ogres.lua", "shield.lua"] {
            fs::copy(PathBuf::from(crate::MODS).join(name), folder.path().join(name)).unwrap();
        }
        let game = Game::new(folder.path().to_owned(), SEED).unwrap();
        Self { game, folder, _one_game: one_game }
    }

    pub fn press(&self, key: KeyCode) {
        assert!(self.game.press(key.into()).is_continue());
    }

    /// Steps towards the stairs, or a potion if badly hurt, and fights what is in the way.
    pub fn take_turn(&self) {
        let dungeon = &self.game.dungeon;
        let mut goals: Vec<_> = dungeon.all::<Potion>().iter().map(|it| it.position()).collect();
        if goals.is_empty() || dungeon.hero().health() > 15 {
            goals = vec![dungeon.all::<Stairs>()[0].position()];
        }

        // A search outwards from the goals reaches the hero by a shortest way.
        let hero = dungeon.hero().position();
        let mut reached = BTreeSet::from_iter(goals.clone());
        let mut queue = VecDeque::from(goals);
        while let Some(place) = queue.pop_front() {
            if let Some((key, _)) = KEYS.into_iter().find(|&(_, way)| hero.step(way) == place) {
                return self.press(key);
            }
            let around = Direction::ALL.map(|direction| place.step(direction));
            queue.extend(
                around.into_iter().filter(|&it| dungeon.map().is_floor(it) && reached.insert(it)),
            );
        }
        panic!("there is no way on:\n{}", self.screen());
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    /// Lets the game notice what has changed in the folder.
    pub fn settle(&mut self) {
        self.game.tick();
        self.game.tick();
    }

    pub fn save(&mut self, file: &str, source: &str) {
        fs::write(self.path(file), source).unwrap();
        self.settle();
    }

    #[track_caller]
    pub fn edit(&mut self, file: &str, old: &str, new: &str) {
        let source = fs::read_to_string(self.path(file)).unwrap();
        assert!(source.contains(old), "{file} has no `{old}`");
        self.save(file, &source.replace(old, new));
    }

    pub fn frame(&self, width: u16, height: u16) -> Buffer {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        terminal.draw(|frame| view::draw(frame, &self.game)).unwrap();
        terminal.backend().buffer().clone()
    }

    pub fn screen(&self) -> String {
        let line = |row: &[Cell]| row.iter().map(Cell::symbol).chain(["\n"]).collect::<String>();
        self.frame(80, 24).content.chunks(80).map(line).collect()
    }

    #[track_caller]
    pub fn assert_shows(&self, text: &str) {
        let screen = self.screen();
        assert!(screen.contains(text), "`{text}` is not on the screen:\n{screen}");
    }
}
