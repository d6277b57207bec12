//! What lives and lies in the dungeon. Mods can call, override and wrap every `pub` method here.
//!
//! ```text
//! Entity ─┬─ Creature ─┬─ Hero
//!         │            └─ Monster ── Rat, Goblin, and those of mods
//!         └─ Item ── Potion, Stairs
//! ```
//!
//! A mod may pass or return any number, so the arithmetic saturates.

use std::cell::Cell;

use objc_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::dungeon::Dungeon;
use crate::map::{Direction, Position};

/// How many steps away a monster notices the hero.
const SIGHT: u32 = 7;

/// The health that a potion restores.
const HEALING: i32 = 12;

/// To a mod, a colour is its name.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Color {
    White,
    Red,
    Green,
    Yellow,
    Blue,
    Magenta,
    Cyan,
}

/// Anything that has a place on the map.
#[objc_class]
#[derive(Default)]
pub struct Entity {
    base: LocalObject,
    #[property(get = pub, set = pub(crate))]
    position: Cell<Position>,
}

#[objc_methods]
impl Entity {
    pub fn name(&self) -> String {
        self.class().name().to_lowercase()
    }

    /// What stands for it on the map.
    pub fn glyph(&self) -> char {
        '?'
    }

    pub fn color(&self) -> Color {
        Color::White
    }
}

/// An entity that moves and fights.
#[objc_class]
#[derive(Default)]
pub struct Creature {
    base: Entity,
    #[property]
    pub health: Cell<i32>,
}

#[objc_methods]
impl Creature {
    pub fn max_health(&self) -> i32 {
        5
    }

    /// The most damage that one blow does.
    pub fn strength(&self) -> i32 {
        2
    }

    /// Takes a blow, and returns the health that was lost.
    pub fn damage(&self, points: i32) -> i32 {
        let points = points.max(0);
        self.set_health(self.health().saturating_sub(points));
        points
    }

    pub fn heal(&self, points: i32) {
        self.set_health(self.health().saturating_add(points).min(self.max_health()));
    }

    pub fn attack(&self, target: &Creature, dungeon: &Dungeon) {
        let lost = target.damage(dungeon.roll(self.strength()));
        let verb = if target.is_alive() { "hits" } else { "kills" };
        dungeon.say(&format!("The {} {verb} the {} ({lost}).", self.name(), target.name()));
    }

    pub fn is_alive(&self) -> bool {
        self.health() > 0
    }
}

/// The player.
#[objc_class]
#[derive(Default)]
pub struct Hero {
    base: Creature,
}

#[objc_methods]
impl Hero {
    #[overrides]
    pub fn glyph(&self) -> char {
        '@'
    }

    #[overrides]
    pub fn max_health(&self) -> i32 {
        45
    }

    #[overrides]
    pub fn strength(&self) -> i32 {
        5
    }
}

/// A creature that hunts the hero.
#[objc_class]
#[derive(Default)]
pub struct Monster {
    base: Creature,
}

#[objc_methods]
impl Monster {
    #[overrides]
    pub fn glyph(&self) -> char {
        'm'
    }

    /// Takes its turn: a step towards the hero, or a blow.
    pub fn act(&self, dungeon: &Dungeon) {
        let here = self.position();
        let goal = dungeon.hero().position();
        let distance = here.distance(goal);
        if distance > SIGHT {
            return;
        }
        for direction in Direction::ALL {
            if here.step(direction).distance(goal) < distance && dungeon.step(self, direction) {
                return;
            }
        }
    }
}

#[objc_class]
#[derive(Default)]
pub struct Rat {
    base: Monster,
}

#[objc_methods]
impl Rat {
    #[overrides]
    pub fn glyph(&self) -> char {
        'r'
    }

    #[overrides]
    pub fn color(&self) -> Color {
        Color::Yellow
    }
}

#[objc_class]
#[derive(Default)]
pub struct Goblin {
    base: Monster,
}

#[objc_methods]
impl Goblin {
    #[overrides]
    pub fn glyph(&self) -> char {
        'g'
    }

    #[overrides]
    pub fn color(&self) -> Color {
        Color::Green
    }

    #[overrides]
    pub fn max_health(&self) -> i32 {
        8
    }

    #[overrides]
    pub fn strength(&self) -> i32 {
        4
    }
}

/// An entity that the hero uses up by stepping on it.
#[objc_class]
#[derive(Default)]
pub struct Item {
    base: Entity,
}

#[objc_methods]
impl Item {
    pub fn apply(&self, dungeon: &Dungeon) {
        dungeon.say(&format!("The hero finds a {}.", self.name()));
    }
}

#[objc_class]
#[derive(Default)]
pub struct Potion {
    base: Item,
}

#[objc_methods]
impl Potion {
    #[overrides]
    pub fn glyph(&self) -> char {
        '!'
    }

    #[overrides]
    pub fn color(&self) -> Color {
        Color::Magenta
    }

    #[overrides]
    pub fn apply(&self, dungeon: &Dungeon) {
        msg_send![super(self), apply: dungeon];
        dungeon.hero().heal(HEALING);
    }
}

/// The way to the next level, on which the hero recovers.
#[objc_class]
#[derive(Default)]
pub struct Stairs {
    base: Item,
}

#[objc_methods]
impl Stairs {
    #[overrides]
    pub fn glyph(&self) -> char {
        '>'
    }

    #[overrides]
    pub fn color(&self) -> Color {
        Color::Cyan
    }

    #[overrides]
    pub fn apply(&self, dungeon: &Dungeon) {
        let hero = dungeon.hero();
        hero.heal(hero.max_health());
        dungeon.descend();
    }
}
