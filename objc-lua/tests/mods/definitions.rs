//! The file for the Lua language server.

use objc_core::prelude::*;
use objc_lua::mlua::Lua;

use crate::game::Game;

#[doc = "@field injected any\rerror('ran')"]
#[objc_class]
#[derive(Default)]
struct Awkward {
    base: Object,
}

#[objc_methods]
impl Awkward {
    pub fn end(&self, until: &[Option<f32>]) -> Vec<Id<Self>> {
        until.iter().map(|_| self.to_id()).collect()
    }
}

#[test]
fn it_lists_what_mods_can_reach() {
    let game = Game::new();
    game.load("ogres", "function objc.Monster:roar(times) end objc.class('Ogre', objc.Monster)");
    let file = game.mods.definitions();
    for expected in [
        "--- Anything in the dungeon.\n---@class Entity\n",
        "---@class Ogre: Monster\n",
        "--- What is left of it.\n---@field health integer\n",
        "---@field target Entity?\n",
        "--- Takes a blow, and returns the health that is left.\n---@param points integer\n\
         ---@return integer\nfunction objc.Entity:damage(points) end\n",
        "---@param whom string?\n---@return string\n",
        "---@param map table<integer, string>\n",
        "---@param target Entity\n",
        "function objc.Entity:kingdom() end\n",
        "function objc.Monster:roar(argument1) end\n",
    ] {
        assert!(file.contains(expected), "no {expected} in {file}");
    }
    for hidden in ["cheat", "seed", "set_level", "Vault", "forward_invocation"] {
        assert!(!file.contains(hidden), "{hidden} in {file}");
    }
}

#[test]
fn names_and_comments_stay_text() {
    let game = Game::new();
    game.mods.expose(Class::of::<Awkward>()).unwrap();
    let odd = ClassBuilder::new("a]]'\\é", Class::of::<Awkward>()).unwrap().register().unwrap();
    let file = game.mods.definitions();
    assert!(file.contains("--- \\@field injected any"), "{file}");
    assert!(file.contains("---@param argument1 (number?)[]\n---@return Awkward[]\n"), "{file}");

    let lua = Lua::new();
    lua.load(&file).exec().unwrap();
    let check = lua.load("return objc[...] ~= nil and objc.Awkward['end'] ~= nil");
    assert!(check.call::<bool>(odd.name()).unwrap());
}
