//! Scripts that try to hang, exhaust or corrupt the host. Each ends in an error, and the host goes on.

use std::time::Duration;

use objc_core::prelude::*;
use objc_lua::Limits;

use crate::game::{Button, Game};

const SPIN: &str = "local function spin() while true do end end\n";

#[test]
fn nothing_escapes_the_limit_on_instructions() {
    let game = Game::new();
    let closer = "setmetatable({}, { __close = spin })";
    for source in [
        "spin()",
        "while true do pcall(spin) end",
        "local function again() pcall(again) pcall(again) end again()",
        "while true do xpcall(spin, spin) end",
        "while true do coroutine.resume(coroutine.create(spin)) end",
        "while true do pcall(coroutine.wrap(spin)) end",
        "local function fork(n) if n > 0 then coroutine.wrap(fork)(n - 1) coroutine.wrap(fork)(n - 1) end end
         fork(40)",
        &format!("local _ <close> = {closer}; spin()"),
        &format!("coroutine.wrap(function() local _ <close> = {closer}; spin() end)()"),
        &format!(
            "local thread = coroutine.create(function() local _ <close> = {closer}; coroutine.yield() end)
             coroutine.resume(thread); coroutine.close(thread)"
        ),
        "local function breed()
           local a <close> = setmetatable({}, { __close = breed })
           local b <close> = setmetatable({}, { __close = breed })
           spin()
         end
         breed()",
        "error(setmetatable({}, { __tostring = spin }))",
        "load('while true do end')()",
        "while true do collectgarbage() end",
        "while true do objc.Monster.new() end",
    ] {
        game.refuses(&format!("{SPIN}{source}"), "limit of 200000 instructions");
        game.run("for i = 1, 1000 do end");
    }
}

#[test]
fn library_functions_count_their_work() {
    let game = Game::new();
    let endless =
        "setmetatable({}, { __len = function() return (1 << 31) - 2 end, __index = rawlen })";
    for source in [
        "('a'):rep(40):find(('a*'):rep(40) .. 'b')",
        "string.match(('a'):rep(40), ('a?'):rep(40) .. ('a'):rep(40) .. 'b')",
        "('a'):rep(100000):gsub('.-b', '')",
        "for _ in ('('):rep(100000):gmatch('%b()') do end",
        "('a'):rep(100000):gsub('', ('%0'):rep(100000))",
        "('a'):rep(100000):match('[' .. ('b'):rep(100000) .. ']')",
        "table.move({}, 1, math.maxinteger - 1, 2)",
        "table.move({}, '1', '1e18', 2)",
        &format!("table.insert({endless}, 1, 0)"),
        &format!("table.remove({endless}, 1)"),
        &format!("table.concat({endless})"),
        &format!("table.sort({endless}, rawequal)"),
        "local t = {} for _ = 1, 60 do t = { t, t } end hero:same(t)",
    ] {
        game.refuses(source, "limit of 200000 instructions");
    }
    game.run("assert((''):rep(math.maxinteger) == (''):rep('1e18', ''))");
    game.run("assert(not ('a'):rep(1 << 20):find(('a'):rep(1 << 19) .. 'b', 1, true))");
}

#[test]
fn time_stops_what_instructions_do_not() {
    let game = Game::new();
    game.mods.set_limits(Limits { time: Some(Duration::from_millis(1)), ..Limits::NONE });
    game.refuses("while true do pcall(function() while true do end end) end", "time limit of 1ms");
}

#[test]
fn memory_is_bounded() {
    let game = Game::new();
    game.refuses("local _ = ('x'):rep(1 << 30)", "memory limit");
    game.refuses("local text = 'x' while true do text = text .. text end", "memory limit");
    game.refuses("local all = {} for i = 1, 1e9 do all[i] = ('x'):rep(1000) end", "memory limit");

    game.load(
        "hog",
        "all = {} pcall(function() for i = 1, 1e9 do all[i] = ('x'):rep(1000) end end)",
    );
    game.mods.unload("hog").unwrap();
    game.run("assert(#('x'):rep(1 << 20) > 0)");
    assert_eq!(game.lua.load("return #('x'):rep(9 << 20)").eval::<usize>().unwrap(), 9 << 20);
}

#[test]
fn recursion_and_cycles_are_errors() {
    let game = Game::new();
    game.refuses("local t = {} t[1] = t hero:same(t)", "contains itself");
    game.mods.set_limits(Limits { time: None, ..Limits::default() });
    game.refuses("local function f() return 1 + f() end f()", "memory limit");
    game.refuses("local function f() string.gsub('a', 'a', f) end f()", "stack overflow");
    game.refuses(&format!("return {}1{}", "(".repeat(1000), ")".repeat(1000)), "test.lua");
    game.refuses("function objc.Entity:dig() self:dig() end hero:dig()", "stack overflow");
    game.errors();

    game.load("loop", "function objc.Entity:damage(points) return self:damage(points) end");
    assert_eq!(game.hero.damage(1), 99);
    assert!(game.errors()[0].contains("stack overflow"));
}

#[test]
fn re_entry_does_not_renew_the_limit() {
    let game = Game::new();
    game.load("fork", "function objc.Entity:greet() self:greet() return self:greet() end");
    game.mods.set_limits(Limits { instructions: Some(5000), ..game.mods.limits() });
    assert_eq!(game.hero.greet(None), "hello, stranger");
    assert!((1..=16).contains(&game.errors().len()));

    game.load("echo", "objc.observe(hero, 'health', function(_, new) hero.health = new + 1 end)");
    game.mods.set_limits(Limits { time: None, ..Limits::default() });
    game.hero.set_health(0);
    assert!(game.errors()[0].contains("mod `echo`"));
}

#[test]
fn endless_observers_hold_up_one_change_once() {
    let game = Game::new();
    let watchers = "watchers = {}
        for i = 1, 50 do
          watchers[i] = objc.Monster.new{ target = hero }
          objc.observe(watchers[i], 'target.health', spin)
        end";
    game.load("watchers", &format!("{SPIN}{watchers}"));
    game.hero.damage(1);
    game.hero.damage(1);
    assert_eq!(game.errors().len(), 1);
}

#[test]
fn a_mod_cannot_stop_the_observers_of_another() {
    let game = Game::new();
    game.load(
        "fair",
        "objc.observe(hero, 'health', function(_, new) for _ = 1, 99999 do end heard = new end)",
    );
    game.run("for _ = 1, 150000 do end hero.health = 1");
    game.hero.set_health(2);
    assert_eq!(game.mods.globals("fair").unwrap().get::<i32>("heard").unwrap(), 2);
}

#[test]
fn the_host_can_bound_a_function_that_it_was_handed() {
    let game = Game::new();
    game.load("hooks", "hooks = { function() while true do end end }");
    let hooks: Vec<objc_lua::mlua::Function> =
        game.mods.globals("hooks").unwrap().get("hooks").unwrap();
    let error = game.mods.within("hooks", || hooks[0].call::<()>(())).unwrap_err();
    assert!(error.to_string().contains("hooks.lua:1: the script ran past its limit"), "{error}");
}

#[test]
fn an_endless_mod_does_not_take_its_caller_down() {
    let game = Game::new();
    game.load("endless", "objc.wrap(objc.Entity, 'damage', function() while true do end end)");
    game.load(
        "fair",
        "objc.wrap(objc.Entity, 'damage', function(original, self, points)
           local left = original(self, points)
           for _ = 1, 1000 do end
           return left * 2
         end)",
    );
    assert_eq!(game.hero.damage(1), 198);
    let errors = game.errors();
    assert!(errors.len() == 1 && errors[0].starts_with("mod `endless`"), "{errors:?}");
}

#[test]
fn no_script_runs_in_a_finalizer() {
    let game = Game::new();
    game.refuses("setmetatable({}, { __gc = print })", "cannot use `__gc`");
    game.run("local meta = {} setmetatable({}, meta) meta.__gc = function() while true do end end");

    game.load("fading", "function objc.Button:fade() while true do end end");
    game.mods.wrap(&Id::new(Button::default())).unwrap();
    game.lua.gc_collect().unwrap();
    game.mods.collect().unwrap();
    assert!(game.errors()[0].contains("limit"));
}

#[test]
fn mods_share_nothing_that_they_can_change() {
    let game = Game::new();
    game.load(
        "vandal",
        r#"
        secret = 1
        string.upper, table.concat, math.pi, objc.class, pcall = nil
        assert(getmetatable("") == nil and getmetatable(hero) == nil and getmetatable(objc) == false)
        hero = 1
        assert(not pcall and getmetatable(_G) == false)
        "#,
    );
    game.lua.load("function string.escape() end; ('x'):escape()").exec().unwrap();
    game.run(
        r#"
        assert(secret == nil and ("a"):upper() == "A" and table.concat and math.pi and objc.class and hero.name)
        assert(not (io or os or debug or package or require or dofile or loadfile or warn))
        assert(not (string.dump or ("").dump or ("").escape or math.randomseed))
        assert(load("return os")() == nil and load("return hero")() == hero)
        load, _G = nil
        assert(load == nil and _G == nil)
        "#,
    );
    assert!(game.lua.load("return secret == nil and string.upper ~= nil").eval::<bool>().unwrap());

    game.mods.give("os", game.lua.globals().get::<objc_lua::mlua::Table>("os").unwrap()).unwrap();
    game.run("assert(os.time)");
}

#[test]
fn bytecode_is_refused() {
    let game = Game::new();
    let bytecode = game.lua.load("return 1").into_function().unwrap().dump(true);
    assert!(game.mods.load("binary", &bytecode).unwrap_err().message().contains("binary chunk"));
    game.lua.globals().set("bytecode", game.lua.create_string(bytecode).unwrap()).unwrap();
    game.run("assert(load(bytecode, 'x', 'b') == nil)");
}

#[test]
fn what_is_never_freed_is_counted() {
    let game = Game::new();
    game.mods.set_limits(Limits::NONE);
    game.refuses("for i = 1, 1e9 do objc.after('m' .. i) end", "no more than 4096 definitions");
    game.refuses("for i = 1, 1e9 do objc.observe(hero, 'health', print) end", "64 observers");
    game.refuses("objc.class(('x'):rep(1000), objc.Entity)", "expected a name");
    game.refuses(&" ".repeat(2 << 20), "no more than");
}
