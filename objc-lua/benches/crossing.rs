//! `cargo bench -p objc-lua`: calls between Lua and Rust, beside hand-written mlua userdata with the
//! same members, as a Markdown table.
//!
//! Each figure is the best of several loops, in nanoseconds for one turn.

use std::cell::Cell;
use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use objc_core::prelude::*;
use objc_lua::mlua::{
    self, Function, HookTriggers, Lua, UserData, UserDataFields, UserDataMethods, VmState,
};
use objc_lua::{Limits, Mods};

const TURNS: u32 = 100_000;
const LOOPS: usize = 25;

/// Each row's name, and the statement that Lua repeats.
const STATEMENTS: [(&str, &str); 3] = [
    ("Lua calls a method", "hero:damage(1)"),
    ("Lua reads a property", "local _ = hero.health"),
    ("Lua sets a property", "hero.health = turn"),
];

#[objc_class]
#[derive(Default)]
struct Player {
    base: Object,
    #[property]
    pub health: Ivar<i64>,
}

#[objc_methods]
impl Player {
    pub fn damage(&self, points: i64) {
        self.health.set(self.health.get() - points);
    }

    pub fn score(&self, points: i64) -> i64 {
        points
    }
}

#[derive(Default)]
struct HandWritten {
    health: Cell<i64>,
}

impl UserData for HandWritten {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("health", |_, this| Ok(this.health.get()));
        fields.add_field_method_set("health", |_, this, health| {
            this.health.set(health);
            Ok(())
        });
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("damage", |_, this, points: i64| {
            this.health.set(this.health.get() - points);
            Ok(())
        });
        methods.add_method("score", |_, _, points: i64| Ok(points));
    }
}

fn best_of_loops(mut run: impl FnMut()) -> f64 {
    let timed = (0..LOOPS).map(|_| {
        let start = Instant::now();
        run();
        start.elapsed()
    });
    timed.min().unwrap_or_default().as_secs_f64() * 1e9 / f64::from(TURNS)
}

fn repeating(statement: &str) -> String {
    format!("function run(hero) for turn = 1, {TURNS} do {statement} end end")
}

/// With `is_limited`, it has what a host needs for untrusted scripts: a hook and a limit on memory.
fn hand_written(is_limited: bool) -> mlua::Result<Vec<f64>> {
    let lua = Lua::new();
    if is_limited {
        lua.set_hook(HookTriggers::new().every_nth_instruction(128), |_, _| Ok(VmState::Continue))?;
        lua.set_memory_limit(64 << 20)?;
    }
    let hero = lua.create_userdata(HandWritten::default())?;
    let mut times = Vec::new();
    for (_, statement) in STATEMENTS {
        lua.load(repeating(statement)).exec()?;
        let run: Function = lua.globals().get("run")?;
        times.push(best_of_loops(|| run.call(&hero).unwrap()));
    }
    let score: Function = lua.load("return function(self, points) return points + 1 end").eval()?;
    times.push(best_of_loops(|| {
        for turn in 0..TURNS {
            black_box(score.call::<i64>((&hero, turn)).unwrap());
        }
    }));
    Ok(times)
}

fn ours(limits: Limits) -> Result<Vec<f64>, Box<dyn Error>> {
    let lua = Lua::new();
    let mods = Mods::new(&lua)?;
    mods.set_limits(limits);
    mods.expose(Class::of::<Player>())?;
    let player = Id::new(Player::default());
    let hero = mods.wrap(&player)?;
    let mut times = Vec::new();
    for (_, statement) in STATEMENTS {
        mods.load("bench", repeating(statement))?;
        times.push(best_of_loops(|| mods.call("bench", "run", &hero).unwrap()));
    }
    mods.load("bench", "function objc.Player:score(points) return points + 1 end")?;
    assert_eq!(player.score(1), 2);
    times.push(best_of_loops(|| {
        for turn in 0..TURNS {
            black_box(black_box(&player).score(turn.into()));
        }
    }));
    Ok(times)
}

fn main() -> Result<(), Box<dyn Error>> {
    let columns =
        [ours(Limits::NONE)?, hand_written(false)?, ours(Limits::default())?, hand_written(true)?];
    println!("| ns | objc-lua, no limits | mlua | objc-lua, default limits | mlua with limits |");
    println!("|-|-:|-:|-:|-:|");
    let names = STATEMENTS.iter().map(|&(name, _)| name).chain(["Rust sends to a Lua override"]);
    for (row, name) in names.enumerate() {
        let cells = columns.each_ref().map(|times| format!("{:.0}", times[row]));
        println!("| {name} | {} |", cells.join(" | "));
    }
    Ok(())
}
