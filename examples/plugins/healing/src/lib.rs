//! A plug-in: it changes the game's `Player`, and brings a kind of `Item`.

use game::{Item, Player};
use objc_core::prelude::*;

objc_core::bundle!(game);

#[objc_category(Healing)]
impl Player {
    #[load]
    fn announce() {
        println!("healing: loaded");
    }

    /// Gives health back.
    pub fn heal(&self, points: u32) {
        self.set_health((self.health() + points).min(100));
    }

    #[overrides]
    pub fn damage(&self, points: u32) {
        self.set_health(self.health().saturating_sub(points / 2));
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
