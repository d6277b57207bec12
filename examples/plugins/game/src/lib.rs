//! What the host and its plug-ins share: the game's classes, and with them one runtime.

use objc_core::prelude::*;

objc_core::bundle_api!();

/// Someone to keep alive.
#[objc_class]
pub struct Player {
    base: Object,
    /// From 0 to 100.
    #[property]
    pub health: Ivar<u32>,
}

#[objc_methods]
impl Player {
    /// A player in full health.
    pub fn new() -> Id<Self> {
        Id::new(Self { base: Object::new(), health: 100.into() })
    }

    /// Takes health away.
    pub fn damage(&self, points: u32) {
        self.set_health(self.health().saturating_sub(points));
    }
}

/// Something that a player can pick up.
#[objc_class]
#[derive(Default)]
pub struct Item {
    base: Object,
}

#[objc_methods]
impl Item {
    /// Does to `player` what the item is for.
    pub fn apply(&self, _player: &Player) {}
}
