//! Scripts use the host's objects.

use std::thread;

use objc_core::prelude::*;

use crate::game::{Button, Entity, Game, Point, Vault};

#[test]
fn methods_and_properties_need_no_glue() {
    let game = Game::new();
    game.run(
        r#"
        assert(hero:damage(5) == 95)
        hero.health = hero.health + 1
        hero.name = "Zoë"
        assert(hero:greet() == "hello, stranger" and hero:greet("you") == "hello, you")
        assert(hero["damage:"](hero, 2.0) == 94)
        assert(objc.Monster:kingdom() == "Monster lives below")
        assert(objc.Entity.kingdom() == "Entity lives below")
        assert(objc.class_of(hero) == objc.Entity and objc.class_of(1) == nil)
        assert(tostring(hero):find("^<Entity") and tostring(objc.Monster) == "Monster")
        assert(objc.Monster.new{ health = 3 }:is_kind_of(objc.Entity))
        "#,
    );
    assert_eq!((game.hero.health(), game.hero.name()), (94, "Zoë".into()));
    assert_eq!(game.lua.load("return hero:damage(4)").eval::<i32>().unwrap(), 90);
}

#[test]
fn one_object_is_one_value() {
    let game = Game::new();
    game.run("hero.target = hero; assert(({ [hero] = 1 })[hero.target] == 1); hero.target = nil");
    assert!(game.hero.target().is_none());
}

#[test]
fn lists_maps_and_structs_are_tables() {
    let game = Game::new();
    game.run(
        r#"
        hero.position = { x = 1, y = 2 }
        assert(hero.position.y == 2)
        assert(#hero:same_list({ 4, 5 }) == 2 and #hero:same_list({}) == 0)
        assert(hero:same_list(hero:same_list(table.pack(1, nil, 3, nil))).n == 4)
        assert(hero:same_map({ "a", "b" })[2] == "b" and hero:same_map({ [7] = "c" })[7] == "c")
        assert(next(hero:same_map({})) == nil and hero:same({ n = 3 }).n == 3)
        assert(tostring(hero:same(hero:largest())) == "18446744073709551615")
        objc.wrap(objc.Entity, "same_list", function(original, self, list) return original(self, list) end)
        "#,
    );
    assert_eq!(game.hero.position(), Point { x: 1, y: 2 });

    game.load("lists", "function objc.Entity:same_list(list) return list end");
    for list in [vec![], vec![None], vec![None, Some(1), None], vec![Some(1), Some(2)]] {
        assert_eq!(game.hero.same_list(list.clone()), list);
    }
    assert_eq!(game.errors(), [""; 0]);
}

#[test]
fn an_err_or_a_panic_is_a_lua_error() {
    let game = Game::new();
    assert_eq!(game.eval::<u32>("hero:pay('12')"), 12);
    let caught: String = game.eval("select(2, pcall(function() hero:pay('x') end))");
    assert!(caught.starts_with("eval.lua:1: ") && caught.contains("invalid digit"), "{caught}");
    game.refuses("\nhero:explode()", "mod `test`, test.lua:2: the host panicked: boom");
}

#[test]
fn a_mistake_names_its_line_and_the_fix() {
    let game = Game::new();
    for (source, expected) in [
        (
            "\n\nhero:damge(1)",
            "test.lua:3: `Entity` has no method or property `damge`; did you mean `damage`?",
        ),
        ("hero.helth = 1", "did you mean `health`?"),
        ("local _ = objc.Monstr", "did you mean `Monster`?"),
        ("objc.wrpa()", "did you mean `wrap`?"),
        ("heor:damage(1)", "did you mean `hero`?"),
        ("objc.wrap(objc.Entity, 'atack', print)", "did you mean `attack`?"),
        ("objc.class('Imp', objc.Monster).new():atack(hero)", "did you mean `attack`?"),
        (
            "objc.Monster.new{ helth = 1 }",
            "test.lua:1: `Monster` has no method or property `helth`",
        ),
        ("objc.observe(hero, 'helth', print)", "did you mean `health`?"),
        (
            "hero.damage(1)",
            "test.lua:1: the first argument is no object; call a method with a colon",
        ),
        ("hero:damage(1, 2)", "takes only 1 argument(s)"),
        ("hero:damage(1.5)", "argument 1 of `damage`: 1.5 does not fit the type `i32`"),
        ("hero:damage(print)", "a function cannot be passed"),
        ("hero.name = '\\xff'", "not UTF-8"),
        ("function objc.Monster.new() end", "objc.class_method"),
        ("hero.level = 2", "read-only"),
        ("hero.damage = 2", "is a method"),
        ("objc.Entity.damage(hero, 1)", "objc.super"),
        ("\nlocal x = = 1", "test.lua:2: unexpected symbol"),
        ("\nerror({})", "test.lua:2: table"),
        ("\nlocal _ = ('x'):rep({})", "test.lua:2: bad argument #2 to 'rep'"),
        ("error('\\27[2J')", "test.lua:1: \\u{1b}[2J"),
    ] {
        game.refuses(source, expected);
    }
    assert_eq!(game.hero.health(), 100);
}

#[test]
fn only_what_is_exposed_and_pub_is_reached() {
    let game = Game::new();
    let vault = Id::new(Vault::default());
    vault.set_gold(7);
    game.hero.set_vault(Some(vault.clone()));
    assert!(game.mods.wrap(&vault).is_err());
    assert_eq!(game.eval::<u32>("hero:open(hero.vault)"), 7);

    for (source, expected) in [
        ("hero:cheat()", "not `pub`"),
        ("local _ = hero.seed", "not `pub`"),
        ("hero:set_level(9)", "not `pub`"),
        ("function objc.Entity:cheat() end", "not `pub`"),
        ("objc.wrap(objc.Entity, 'cheat', print)", "not `pub`"),
        ("objc.observe(hero, 'seed', print)", "not `pub`"),
        ("local _ = objc.Vault", "no class named `Vault`"),
        ("local _ = objc.Object", "no class named `Object`"),
        ("local _ = hero.vault.gold", "has not exposed `Vault`"),
        ("hero.damage(hero.vault, 1)", "has not exposed `Vault`"),
        ("objc.observe(hero, 'vault.gold', print)", "exposed class"),
        ("hero:value_for_key_path('vault.gold')", "no method"),
        ("hero:value_for_undefined_key('vault')", "no method"),
        ("function objc.Entity:forwarding_target(selector) end", "belongs to the runtime"),
        ("objc.super(objc.Entity, hero):damage(1)", "only in a method of `Entity`"),
        ("assert(objc.class_of(hero.vault))", "assertion failed"),
    ] {
        game.refuses(source, expected);
    }
}

#[test]
fn observers_hear_changes_until_they_stop() {
    let game = Game::new();
    game.load(
        "log",
        r#"
        heard = ""
        stop = objc.observe(hero, "health", function(old, new) heard = heard .. old .. ">" .. new .. " " end)
        objc.observe(hero, "target.name", function(_, new) hero.name = "foe of " .. tostring(new) end)
        hero.health = 90
        "#,
    );
    let rat = Id::new(Entity::default());
    game.hero.set_target(Some(rat.clone()));
    rat.set_name("rat".into());
    game.hero.damage(10);
    game.mods.call::<()>("log", "stop", ()).unwrap();
    game.hero.damage(10);
    assert_eq!(game.mods.globals("log").unwrap().get::<String>("heard").unwrap(), "100>90 90>80 ");

    game.mods.unload("log").unwrap();
    rat.set_name("mouse".into());
    assert_eq!(game.hero.name(), "foe of rat");
    assert_eq!(game.errors(), [""; 0]);
}

#[test]
fn another_thread_fails_clearly() {
    let game = Game::new();
    game.load(
        "near",
        "function objc.Entity:greet() return 'hi' end
         objc.observe(hero, 'health', function() end)",
    );
    let hero = game.hero.clone();
    let far = thread::spawn(move || {
        hero.set_health(1);
        hero.call_by_name("greet", &[Value::Nil]).unwrap_err().to_string()
    });
    assert!(far.join().unwrap().contains("the mod `near` runs only on the thread that loaded it"));
    game.mods.collect().unwrap();
    assert!(game.errors()[0].contains("near.lua:2: an observer missed a change to `health`"));
}

#[test]
fn local_classes_work_alike() {
    let game = Game::new();
    game.load(
        "ui",
        r#"
        local Wide = objc.class("Wide", objc.Button)
        function Wide:click() return objc.super(Wide, self):click() + self.resized end
        button = Wide.new{ width = 2, resized = 0 }
        objc.observe(button, "width", function() button.resized = button.resized + 1 end)
        "#,
    );
    let button: Id<Button> = game.global("ui", "button");
    button.set_width(button.width() * 2.0);
    assert_eq!((button.width(), button.click()), (4.0, 2));
}
