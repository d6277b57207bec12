//! A mod is one patch.

use std::rc::Rc;

use objc_core::Patch;
use objc_core::prelude::*;
use objc_lua::Mods;

use crate::game::{Button, Entity, Game};

fn damage_mod(order: &str, points: &str) -> String {
    format!(
        "{order}
         objc.wrap(objc.Entity, 'damage', function(original, self, points)
           return original(self, {points})
         end)"
    )
}

fn ogres(step: u32) -> String {
    format!(
        "local Ogre = objc.class('Ogre', objc.Monster)
         function Ogre:attack() self.rage = (self.rage or 0) + {step}; return self.rage end
         ogre = Ogre.new()"
    )
}

#[test]
fn after_and_before_decide_the_order() {
    let game = Game::new();
    game.load("weapons", &damage_mod("", "points + 6"));
    game.load("armor", &damage_mod("objc.after('weapons')", "points // 2"));
    assert_eq!(game.hero.damage(40), 100 - 26);
    game.load("armor", &damage_mod("objc.before('weapons')", "points // 2"));
    assert_eq!(game.hero.damage(40), 74 - 23);
    assert!(
        game.mods.load("weapons", "objc.before('armor')").unwrap_err().message().contains("cycle")
    );
    assert_eq!(game.mods.names(), ["armor", "weapons"]);
}

#[test]
fn a_reload_keeps_objects_and_their_state() {
    let game = Game::new();
    game.load("ogres", &ogres(1));
    let ogre: Id<Entity> = game.global("ogres", "ogre");
    assert_eq!(ogre.attack(&game.hero), 1);
    game.load("ogres", &ogres(10));
    game.mods.collect().unwrap();
    assert_eq!(ogre.attack(&game.hero), 11);

    game.mods.unload("ogres").unwrap();
    assert_eq!(ogre.attack(&game.hero), 99);
    assert!(Class::named("Ogre").is_err() && Patch::named("ogres").is_none());
    game.load("ogres", &ogres(5));
    assert_eq!(ogre.attack(&game.hero), 5);
}

#[test]
fn a_reload_may_change_a_methods_parameters() {
    let game = Game::new();
    game.load("sum", "function objc.Entity:sum(a) return a end; assert(hero:sum(1) == 1)");
    game.load(
        "sum",
        "function objc.Entity:sum(a, b) return a + b end; assert(hero:sum(1, 2) == 3)",
    );
    assert!(!game.hero.responds_to(sel!(sum:)));
    assert_eq!(game.eval::<i32>("hero:sum(3, 4)"), 7);
}

#[test]
fn a_broken_version_leaves_the_earlier_one() {
    let game = Game::new();
    game.load("ogres", &ogres(1));
    let ogre: Id<Entity> = game.global("ogres", "ogre");
    let extras = "
        objc.class('Troll', objc.Monster)
        function objc.Entity:sing() end
        objc.observe(hero, 'health', function() hero.name = 'watched' end)
        hero:sing()";
    for (ending, rage) in ["error('no')", "end", "while true do end"].into_iter().zip(1..) {
        assert!(game.mods.load("ogres", format!("{} {extras} {ending}", ogres(10))).is_err());
        assert_eq!(ogre.attack(&game.hero), rage);
        game.hero.set_health(1);
        assert!(!game.hero.responds_to(sel!(sing)) && game.hero.name().is_empty());
        assert!(Class::named("Troll").is_err());
    }
    game.refuses("function objc.Entity:sing() end; hero:sing(); error('no')", "no");
    assert!(!game.hero.responds_to(sel!(sing)) && Patch::named("test").is_none());
}

#[test]
fn two_mods_that_replace_one_method_must_state_an_order() {
    let game = Game::new();
    let greet =
        "function objc.Entity:greet() return objc.super(objc.Entity, self):greet() .. '!' end";
    game.load("first", greet);
    game.refuses(greet, "both replace");
    game.load("second", &format!("{greet} objc.after('first')"));
    assert_eq!(game.hero.greet(None), "hello, stranger!!");
}

#[test]
fn a_mod_can_be_unloaded_or_reloaded_from_its_own_method() {
    let game = Game::new();
    let source =
        "function objc.Button:click() return objc.super(objc.Button, self):click() + 1 end";
    let button = Id::new(Button::default());

    game.load("clicks", source);
    let mods = Rc::downgrade(&game.mods);
    let reload =
        move || mods.upgrade().unwrap().load("clicks", source.replace("+ 1", "+ 2")).unwrap();
    button.action.replace(Some(Box::new(reload)));
    assert_eq!([button.click(), button.click()], [2, 3]);

    let mods = Rc::downgrade(&game.mods);
    button.action.replace(Some(Box::new(move || _ = mods.upgrade().unwrap().unload("clicks"))));
    assert_eq!([button.click(), button.click()], [3, 1]);
    assert_eq!(game.errors(), [""; 0]);
}

#[test]
fn byte_order_marks_and_line_endings_make_no_difference() {
    let game = Game::new();
    let clean = "-- A mod.\nhero.name = [[a\nb]]\nerror('here')\n";
    for start in ["", "\u{feff}", "#!/usr/bin/env lua ", "\u{feff}#!lua "] {
        for ending in ["\n", "\r\n", "\r"] {
            game.refuses(&format!("{start}{}", clean.replace('\n', ending)), "test.lua:4: here");
            assert_eq!(game.hero.name.take(), "a\nb");
        }
    }
}

#[test]
fn a_file_is_named_in_errors() {
    let game = Game::new();
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("two words.lua");
    std::fs::write(&path, "\nerror('here')").unwrap();
    let error = game.mods.load_file(&path).unwrap_err();
    assert_eq!((error.mod_name(), error.file()), ("two words", path.to_str().unwrap()));
    assert_eq!((error.line(), error.message()), (Some(2), "here"));
    std::fs::remove_file(&path).unwrap();
    assert!(game.mods.load_file(&path).unwrap_err().message().contains("cannot be read"));
}

#[test]
fn a_mod_cannot_take_what_is_the_hosts() {
    let game = Game::new();
    let patch = Patch::new("test").apply().unwrap();
    game.refuses("", "has a patch of that name");
    assert!(patch.is_applied() && game.mods.unload("test").is_err());
    assert!(Mods::new(&game.lua).is_err() && game.mods.load(" ", "").is_err());
    drop(patch);
    game.refuses("objc.class('Vault', objc.Entity)", "Vault");
}

#[test]
fn dropping_the_mods_leaves_no_trace() {
    let game = Game::new();
    game.load("armor", &damage_mod("", "0"));
    let Game { mods, lua, hero, .. } = &game;
    assert_eq!((hero.damage(1), Rc::strong_count(mods)), (100, 1));
    let (lua, hero) = (lua.clone(), hero.clone());
    let _turn = game.into_turn();
    assert_eq!((hero.damage(1), Id::strong_count(&hero)), (99, 1));
    assert!(lua.load("return hero.health").exec().is_err());
    assert!(Mods::new(&lua).is_ok());
}
