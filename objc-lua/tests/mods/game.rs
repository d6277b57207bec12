//! The classes of a small game, and a host that exposes them.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{Mutex, MutexGuard, PoisonError};

use objc_core::prelude::*;
use objc_lua::mlua::{FromLuaMulti, Lua};
use objc_lua::{Limits, ModError, Mods};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

pub struct Event {
    pub hits: u32,
}

/// Anything in the dungeon.
#[objc_class]
#[derive(Default)]
pub struct Entity {
    base: Object,
    /// What is left of it.
    #[property]
    pub health: Ivar<i32>,
    #[property]
    pub name: Ivar<String>,
    #[property]
    pub position: Ivar<Point>,
    #[property]
    pub target: Ivar<Weak<Entity>>,
    #[property]
    pub vault: Ivar<Option<Id<Vault>>>,
    #[property(get = pub, set = pub(crate))]
    pub level: Ivar<u8>,
    #[property]
    seed: Ivar<u32>,
    pub hits_taken: Ivar<u32>,
}

#[objc_methods]
impl Entity {
    /// Takes a blow, and returns the health that is left.
    pub fn damage(&self, points: i32) -> i32 {
        self.hits_taken.update(|hits| *hits += 1);
        self.set_health(self.health() - points);
        self.health()
    }

    pub fn attack(&self, target: &Entity) -> i32 {
        target.damage(1)
    }

    pub fn greet(&self, whom: Option<String>) -> String {
        format!("hello, {}", whom.as_deref().unwrap_or("stranger"))
    }

    pub fn title(&self) -> &'static str {
        "the plain"
    }

    pub fn pay(&self, coins: &str) -> Result<u32, std::num::ParseIntError> {
        self.hits_taken.update(|hits| *hits += 1);
        coins.parse()
    }

    pub fn explode(&self) {
        self.hits_taken.update(|hits| *hits += 1);
        panic!("boom");
    }

    pub fn handle(&self, event: &mut Event, times: u32) {
        event.hits += times;
    }

    pub fn same_list(&self, list: Vec<Option<u32>>) -> Vec<Option<u32>> {
        list
    }

    pub fn same_map(&self, map: BTreeMap<u32, String>) -> BTreeMap<u32, String> {
        map
    }

    pub fn same(&self, value: Value) -> Value {
        value
    }

    pub fn largest(&self) -> u64 {
        u64::MAX
    }

    pub fn open(&self, vault: &Vault) -> u32 {
        vault.gold()
    }

    fn cheat(&self) -> u32 {
        self.seed()
    }

    #[class_method]
    pub fn kingdom(class: Class) -> String {
        format!("{class} lives below")
    }
}

#[objc_class]
#[derive(Default)]
pub struct Monster {
    base: Entity,
}

/// Never exposed.
#[objc_class]
#[derive(Default)]
pub struct Vault {
    base: Object,
    #[property]
    pub gold: Ivar<u32>,
}

#[objc_methods]
impl Vault {
    pub fn damage(&self, points: i32) -> i32 {
        points
    }
}

#[objc_class]
#[derive(Default)]
pub struct Button {
    base: LocalObject,
    #[property]
    pub width: Cell<f64>,
    pub action: RefCell<Option<Box<dyn Fn()>>>,
}

#[objc_methods]
impl Button {
    pub fn click(&self) -> u32 {
        self.action.borrow().as_ref().inspect(|action| action());
        1
    }

    pub fn fade(&self) {}

    #[dealloc]
    fn fade_out(&self) {
        self.fade();
    }
}

pub struct Game {
    pub mods: Rc<Mods>,
    pub lua: Lua,
    pub hero: Id<Entity>,
    errors: Rc<RefCell<Vec<ModError>>>,
    /// Patches change classes for every thread, so tests take turns.
    turn: MutexGuard<'static, ()>,
}

impl Game {
    pub fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);

        let lua = Lua::new();
        let mods = Rc::new(Mods::new(&lua).unwrap());
        // With no time limit, a busy machine cannot change an outcome.
        mods.set_limits(Limits { instructions: Some(200_000), time: None, memory: Some(8 << 20) });
        mods.expose(Class::of::<Entity>()).unwrap();
        mods.expose(Class::of::<Button>()).unwrap();
        let errors = Rc::<RefCell<Vec<_>>>::default();
        let log = Rc::clone(&errors);
        mods.on_error(move |error| log.borrow_mut().push(error));

        let hero = Id::new(Entity::default());
        hero.set_health(100);
        lua.globals().set("hero", mods.wrap(&hero).unwrap()).unwrap();
        Self { mods, lua, hero, errors, turn }
    }

    #[track_caller]
    pub fn load(&self, name: &str, source: &str) {
        self.mods.load(name, source).unwrap();
    }

    /// Runs `source` as a mod, and unloads that.
    #[track_caller]
    pub fn run(&self, source: &str) {
        self.load("test", source);
        self.mods.unload("test").unwrap();
    }

    #[track_caller]
    pub fn eval<R: FromLuaMulti>(&self, expression: &str) -> R {
        self.load("eval", &format!("function result() return {expression} end"));
        self.mods.call("eval", "result", ()).unwrap()
    }

    /// Checks that `source` fails to load, with `expected` in the error.
    #[track_caller]
    pub fn refuses(&self, source: &str, expected: &str) {
        let Err(error) = self.mods.load("test", source) else { panic!("it loaded: {source}") };
        assert!(error.to_string().contains(expected), "{source}\ngave: {error}");
    }

    /// The object in a mod's global.
    #[track_caller]
    pub fn global<T: ObjectType + ?Sized>(&self, name: &str, global: &str) -> Id<T> {
        self.mods.object(&self.mods.globals(name).unwrap().get(global).unwrap()).unwrap()
    }

    /// Drops all but the test's turn.
    pub fn into_turn(self) -> MutexGuard<'static, ()> {
        self.turn
    }

    /// The errors that were reported since this was last called.
    pub fn errors(&self) -> Vec<String> {
        self.errors.take().iter().map(ToString::to_string).collect()
    }
}
