//! The world and its rules. Mods have it as the global `dungeon`.
//!
//! Any message may run a mod, which may call back in here. So no `RefCell` stays borrowed over a send.

use std::cell::{Cell, Ref, RefCell};
use std::collections::VecDeque;

use fastrand::Rng;
use objc_core::ObjcClass;
use objc_core::prelude::*;

use crate::entities::{Creature, Entity, Goblin, Hero, Item, Monster, Potion, Rat, Stairs};
use crate::map::{Direction, Map, Position};
use crate::text::printable;

/// The hero wins by taking the stairs of this level.
pub const LEVELS: u32 = 5;

/// How many messages are kept.
const MESSAGES: usize = 50;

/// No level starts with anything this near to the hero.
const CLEARING: u32 = 4;

#[objc_class]
pub struct Dungeon {
    base: LocalObject,
    hero: Id<Hero>,
    /// The number of the level, from 1.
    #[property(get = pub, set = pub(crate))]
    depth: Cell<u32>,
    map: RefCell<Map>,
    /// Everything on this level but the hero.
    entities: RefCell<Vec<Id<Entity>>>,
    messages: RefCell<VecDeque<String>>,
    rng: RefCell<Rng>,
}

/// What mods can call, override and wrap.
#[objc_methods]
impl Dungeon {
    #[property]
    pub fn hero(&self) -> Id<Hero> {
        self.hero.clone()
    }

    /// Everything on this level but the hero.
    pub fn entities(&self) -> Vec<Id<Entity>> {
        self.entities.borrow().clone()
    }

    /// Makes the monsters and items that a level starts with. Wrap this to add your own.
    pub fn populate(&self, depth: u32) -> Vec<Id<Entity>> {
        let mut entities = Vec::new();
        for _ in 0..depth.min(LEVELS) {
            entities.push(Id::upcast(Id::new(Goblin::default())));
        }
        for _ in 0..2 {
            entities.push(Id::upcast(Id::new(Rat::default())));
            entities.push(Id::upcast(Id::new(Potion::default())));
        }
        entities
    }

    /// Moves `creature` one step, or has it attack an enemy that is there. False if the way is blocked.
    pub fn step(&self, creature: &Creature, direction: Direction) -> bool {
        let goal = creature.position().step(direction);
        if !self.map().is_floor(goal) {
            return false;
        }
        match self.creature_at(goal) {
            None => creature.set_position(goal),
            Some(other) if creature.is(&self.hero) || other.is(&self.hero) => {
                creature.attack(&other, self);
            }
            Some(_) => return false,
        }
        true
    }

    /// Throws a die: a number from 1 to `sides`.
    pub fn roll(&self, sides: i32) -> i32 {
        self.rng.borrow_mut().i32(1..=sides.max(1))
    }

    /// Shows the player a message.
    pub fn say(&self, message: &str) {
        self.log(message);
    }
}

/// What is the game's alone.
impl Dungeon {
    /// A dungeon with no level until [`start`](Self::start), so that mods can load first.
    pub fn new(seed: u64) -> Id<Self> {
        Id::new(Self {
            base: LocalObject::default(),
            hero: Id::default(),
            depth: Cell::default(),
            map: RefCell::default(),
            entities: RefCell::default(),
            messages: RefCell::default(),
            rng: RefCell::new(Rng::with_seed(seed)),
        })
    }

    /// Starts a new game.
    pub fn start(&self) {
        self.hero.set_health(self.hero.max_health());
        self.set_depth(0);
        self.descend();
    }

    pub fn is_won(&self) -> bool {
        self.depth.get() > LEVELS
    }

    pub fn map(&self) -> Ref<'_, Map> {
        self.map.borrow()
    }

    /// The latest messages, oldest first.
    pub fn messages(&self) -> Ref<'_, VecDeque<String>> {
        self.messages.borrow()
    }

    /// As [`say`](Self::say), but no mod can change or silence it.
    pub fn log(&self, message: &str) {
        let mut messages = self.messages.borrow_mut();
        messages.push_back(printable(message));
        if messages.len() > MESSAGES {
            messages.pop_front();
        }
    }

    /// Has the hero step or wait, and then each monster act.
    pub fn play_turn(&self, direction: Option<Direction>) {
        if self.is_won() || !self.hero.is_alive() {
            return;
        }
        if direction.is_some_and(|direction| !self.step(&self.hero, direction)) {
            return;
        }
        for item in self.all::<Item>() {
            if item.position() == self.hero.position() {
                self.remove(&item);
                item.apply(self);
                break;
            }
        }
        for monster in self.all::<Monster>() {
            if monster.is_alive() && self.hero.is_alive() && !self.is_won() {
                monster.act(self);
            }
        }
        for creature in self.all::<Creature>() {
            if !creature.is_alive() {
                self.remove(&creature);
            }
        }
    }

    /// Takes the hero to the next level, or out of the last.
    pub fn descend(&self) {
        if self.is_won() {
            return;
        }
        let depth = self.depth.get() + 1;
        self.set_depth(depth);
        if self.is_won() {
            return;
        }
        self.build_level(depth);
        self.say(&format!("The hero enters level {depth}."));
    }

    fn build_level(&self, depth: u32) {
        let map = Map::generate(&mut self.rng.borrow_mut());
        let is_free =
            |&place: &Position| place.distance(map.entrance) > CLEARING && place != map.exit;
        let mut places: Vec<_> = map.floor().filter(is_free).collect();
        self.rng.borrow_mut().shuffle(&mut places);

        let stairs = Id::new(Stairs::default());
        stairs.set_position(map.exit);
        self.hero.set_position(map.entrance);
        self.map.replace(map);

        let mut entities: Vec<Id<Entity>> = vec![Id::upcast(stairs)];
        for (entity, place) in self.populate(depth).into_iter().zip(places) {
            if entity.is(&self.hero) || entities.contains(&entity) {
                continue;
            }
            entity.set_position(place);
            if let Some(creature) = entity.downcast_ref::<Creature>() {
                creature.set_health(creature.max_health());
            }
            entities.push(entity);
        }
        self.entities.replace(entities);
    }

    /// The entities of one class, the hero aside.
    pub fn all<T: ObjcClass>(&self) -> Vec<Id<T>> {
        let entities = self.entities.borrow().clone();
        entities.into_iter().filter_map(|entity| Id::downcast(entity).ok()).collect()
    }

    fn creature_at(&self, position: Position) -> Option<Id<Creature>> {
        let mut creatures = self.all::<Creature>().into_iter().chain([Id::from(&self.hero)]);
        creatures.find(|creature| creature.position() == position && creature.is_alive())
    }

    fn remove(&self, entity: &Entity) {
        self.entities.borrow_mut().retain(|other| !other.is(entity));
    }
}
