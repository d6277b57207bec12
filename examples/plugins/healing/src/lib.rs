//! A plug-in: it changes the game's `Player`, and brings a kind of `Item`.

use game::{Item, Player};
use objc_core::prelude::*;

objc_core::bundle!(game);

/// Stands in for an edit between two builds.
const ARMOR: &str = match option_env!("ARMOR") {
    Some(armor) => armor,
    None => "leather",
};

#[objc_category(Healing)]
impl Player {
    #[load]
    fn put_on_armor() {
        println!("healing: loaded, with {ARMOR} armor");
        let divisor = if ARMOR == "steel" { 4 } else { 2 };
        let soften = imp!(move |_: &Player, points: u32| { original!(points / divisor) });
        let guard = Class::of::<Player>().intercept(sel!(damage:), soften);
        // It lasts as long as this build is open.
        guard.expect("a player takes damage").forever();
    }

    /// Gives health back.
    pub fn heal(&self, points: u32) {
        self.set_health((self.health() + points).min(100));
    }
}

#[objc_class]
#[derive(Default)]
struct Potion {
    base: Item,
}

#[objc_methods]
impl Potion {
    #[overrides]
    fn apply(&self, player: &Player) {
        player.heal(25);
    }
}
