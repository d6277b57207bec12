//! The floor plan of one level.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

pub const WIDTH: i32 = 48;
pub const HEIGHT: i32 = 14;

/// The map is a grid of plots, each with one room.
const PLOT_WIDTH: i32 = WIDTH / 3;
const PLOT_HEIGHT: i32 = HEIGHT / 2;

/// The column and row of each plot, in the order in which corridors join them.
const PLOTS: [(i32, i32); 6] = [(0, 0), (0, 1), (1, 1), (1, 0), (2, 0), (2, 1)];

/// To a mod, a direction is its name.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Direction {
    Left,
    Right,
    Up,
    Down,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Left, Self::Right, Self::Up, Self::Down];
}

/// To a mod, a position is a table with `x` and `y`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub x: i32,
    pub y: i32,
}

impl Position {
    pub fn step(self, direction: Direction) -> Self {
        match direction {
            Direction::Left => Self { x: self.x.saturating_sub(1), ..self },
            Direction::Right => Self { x: self.x.saturating_add(1), ..self },
            Direction::Up => Self { y: self.y.saturating_sub(1), ..self },
            Direction::Down => Self { y: self.y.saturating_add(1), ..self },
        }
    }

    /// The number of steps to `other`, if no wall is in the way.
    pub fn distance(self, other: Self) -> u32 {
        self.x.abs_diff(other.x).saturating_add(self.y.abs_diff(other.y))
    }
}

#[derive(Default)]
pub struct Map {
    floor: BTreeSet<Position>,
    /// The middle of the first room.
    pub entrance: Position,
    /// The middle of the last room.
    pub exit: Position,
}

impl Map {
    pub fn generate(rng: &mut Rng) -> Self {
        let mut map = Self::default();
        let middles = PLOTS.map(|(column, row)| map.dig_room(column, row, rng));
        for &[from, to] in middles.array_windows() {
            let corner = Position { x: to.x, y: from.y };
            map.dig(from, corner);
            map.dig(corner, to);
        }
        let [entrance, .., exit] = middles;
        Self { entrance, exit, ..map }
    }

    pub fn is_floor(&self, position: Position) -> bool {
        self.floor.contains(&position)
    }

    pub fn floor(&self) -> impl Iterator<Item = Position> {
        self.floor.iter().copied()
    }

    /// Digs a room in a plot, and returns its middle.
    fn dig_room(&mut self, column: i32, row: i32, rng: &mut Rng) -> Position {
        let left = column * PLOT_WIDTH + rng.i32(1..=4);
        let right = (column + 1) * PLOT_WIDTH - rng.i32(2..=5);
        let top = row * PLOT_HEIGHT + rng.i32(1..=2);
        let bottom = (row + 1) * PLOT_HEIGHT - rng.i32(2..=3);
        self.dig(Position { x: left, y: top }, Position { x: right, y: bottom });
        Position { x: left.midpoint(right), y: top.midpoint(bottom) }
    }

    /// Turns the rectangle with these opposite corners into floor.
    fn dig(&mut self, a: Position, b: Position) {
        for y in a.y.min(b.y)..=a.y.max(b.y) {
            self.floor.extend((a.x.min(b.x)..=a.x.max(b.x)).map(|x| Position { x, y }));
        }
    }
}
