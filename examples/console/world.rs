//! The game. Nothing here knows that there is a console.

use std::str::FromStr;

use objc_core::Patch;
use objc_core::prelude::*;
use serde::{Deserialize, Serialize};

/// Anything in the world that has a name.
#[objc_class]
#[derive(Default)]
pub struct Thing {
    base: Object,
    /// What it is called.
    #[property]
    pub name: Ivar<String>,
}

#[objc_methods]
impl Thing {
    #[overrides]
    pub fn description(&self) -> String {
        format!("<{} {}>", self.class(), self.name())
    }

    fn called(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

/// Something to fight with.
#[objc_class]
pub struct Weapon {
    base: Thing,
    /// The health that one blow takes.
    #[property]
    pub damage: Ivar<u8>,
}

/// A thing that lives, and can stop.
#[objc_class]
pub struct Creature {
    base: Thing,
    /// Dead at 0.
    #[property]
    pub health: Ivar<u8>,
}

#[objc_methods]
impl Creature {
    /// Whether any health is left.
    #[property]
    pub fn alive(&self) -> bool {
        self.health() > 0
    }

    /// Loses health, and returns what is left.
    pub fn hurt(&self, amount: u8) -> u8 {
        self.set_health(self.health().saturating_sub(amount));
        self.health()
    }

    /// Says something aloud.
    pub fn say(&self, words: &str) -> String {
        format!("{} says: {words}", self.name())
    }

    #[overrides]
    #[class_method]
    pub fn keys_affecting(_class: Class, key: &str) -> Vec<String> {
        if key == "alive" { vec!["health".into()] } else { Vec::new() }
    }

    fn born(name: &str, health: u8) -> Self {
        Self { base: Thing::called(name), health: health.into() }
    }
}

/// A way to walk. It is `FromStr`, so it can be typed in as an argument.
#[derive(Clone, Copy, Debug)]
pub enum Direction {
    East,
    West,
}

impl FromStr for Direction {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "east" => Ok(Self::East),
            "west" => Ok(Self::West),
            _ => Err("the road runs `east` and `west`"),
        }
    }
}

/// A place on the map. It derives serde's traits, so key paths go into it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Point {
    x: i32,
    y: i32,
}

/// The hero.
#[objc_class]
pub struct Player {
    base: Creature,
    /// What is in hand, if anything.
    #[property]
    pub weapon: Ivar<Option<Id<Weapon>>>,
    /// Steps east of home.
    #[property(get = pub)]
    position: Ivar<i32>,
    /// What is carried.
    #[property]
    pub bag: Ivar<Vec<String>>,
    /// Where the tent stands.
    #[property]
    pub camp: Ivar<Point>,
}

#[objc_methods]
impl Player {
    /// Strikes one blow, and returns the health that the enemy has left.
    pub fn attack(&self, enemy: &Creature) -> u8 {
        enemy.hurt(self.weapon().map_or(1, |weapon| weapon.damage()))
    }

    /// Walks along the road.
    pub fn walk(&self, direction: Direction, steps: u8) {
        self.set_position(match direction {
            Direction::East => self.position().saturating_add(steps.into()),
            Direction::West => self.position().saturating_sub(steps.into()),
        });
    }
}

/// What the hero is up against.
#[objc_class]
pub struct Monster {
    base: Creature,
}

#[objc_methods]
impl Monster {
    /// Where monsters come from.
    #[class_method]
    pub fn habitat(_class: Class) -> String {
        "caves".into()
    }
}

#[objc_category(Manners)]
impl Monster {
    /// Says hello, after a fashion.
    pub fn greet(&self) -> String {
        self.say("Grr!")
    }
}

/// Where every key path starts.
#[objc_class]
pub struct World {
    base: Object,
    #[property(readonly)]
    pub player: Ivar<Id<Player>>,
    #[property(readonly)]
    pub goblin: Ivar<Id<Monster>>,
    #[property(readonly)]
    pub sword: Ivar<Id<Weapon>>,
    #[property(readonly)]
    pub axe: Ivar<Id<Weapon>>,
}

/// A mod, which spares the hero the worst blows.
fn apply_armor() {
    let soften = imp!(|_: &Player, amount: u8| -> u8 { original!(amount.min(50)) });
    let armor = Patch::new("armor").intercept(Class::of::<Player>(), sel!(hurt:), soften);
    armor.apply().expect("a player can be hurt").forever();
}

pub fn create() -> Id<World> {
    apply_armor();
    let weapon =
        |name, damage| Id::new(Weapon { base: Thing::called(name), damage: Ivar::new(damage) });
    let sword = weapon("Sting", 7);
    let player = Player {
        base: Creature::born("Ada", 100),
        weapon: Some(sword.clone()).into(),
        position: 0.into(),
        bag: vec!["rope".into()].into(),
        camp: Ivar::default(),
    };
    Id::new(World {
        base: Object::new(),
        player: Id::new(player).into(),
        goblin: Id::new(Monster { base: Creature::born("Snag", 20) }).into(),
        sword: sword.into(),
        axe: weapon("Cleaver", 15).into(),
    })
}
