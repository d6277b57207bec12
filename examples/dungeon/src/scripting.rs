//! Opens the game to Lua.

use objc_core::prelude::*;
use objc_lua::mlua::{self, Function, Lua, Table, Variadic};
use objc_lua::{Limits, Mods};

use crate::dungeon::Dungeon;
use crate::entities::Entity;
use crate::text::printable;

/// Far more than a rule needs, and few enough that an endless loop does not hold up a frame.
const INSTRUCTIONS: u64 = 200_000;

/// A sandbox, with no mod yet, in which scripts reach `dungeon` and every class of entity.
pub fn sandbox(dungeon: &Id<Dungeon>, seed: u64) -> mlua::Result<Mods> {
    let lua = Lua::new();
    let math: Table = lua.globals().get("math")?;
    math.get::<Function>("randomseed")?.call::<()>(seed.cast_signed())?;

    let mods = Mods::new(&lua)?;
    mods.set_limits(Limits { instructions: Some(INSTRUCTIONS), ..Limits::default() });
    mods.expose(Class::of::<Entity>())?;
    mods.expose(Class::of::<Dungeon>())?;
    lua.globals().set("dungeon", mods.wrap(dungeon)?)?;

    // Lua's own `print` would write over the screen.
    let dungeon = dungeon.clone();
    let print = lua.create_function(move |_, values: Variadic<mlua::Value>| {
        let mut words = Vec::new();
        for value in values {
            words.push(printable(&value.to_string()?));
        }
        dungeon.log(&words.join(" "));
        Ok(())
    })?;
    mods.give("print", print)?;
    Ok(mods)
}
