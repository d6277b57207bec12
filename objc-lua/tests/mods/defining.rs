//! Subclasses, new methods and wrappers, as Rust callers see them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use objc_core::prelude::*;

use crate::game::{Entity, Event, Game};

#[test]
fn rust_sees_overrides_and_their_state() {
    let game = Game::new();
    game.load(
        "ogres",
        r#"
        local Ogre = objc.class("Ogre", objc.Monster)
        function Ogre:attack(target)
          objc.super(Ogre, self):attack(target)
          self.rage = (self.rage or 0) + 1
          return self.rage
        end
        function Ogre:greet() return "grr" end
        function Ogre:manners() return objc.super(Ogre, self):greet("you") end
        function Ogre:kingdom() return objc.super(Ogre, self):kingdom() .. " a bridge" end
        objc.class_method(Ogre, "spawn", function(class, health) return class.new{ health = health } end)

        local Chief = objc.class("Chief", Ogre)
        function Chief:attack(target) return 10 * objc.super(Chief, self):attack(target) end
        function Chief:manners() return objc.super(Chief, self):manners() .. "!" end
        ogre, chief = Ogre.new{ health = 40 }, Chief:spawn(80)
        "#,
    );
    let ogre: Id<Entity> = game.global("ogres", "ogre");
    let chief: Id<Entity> = game.global("ogres", "chief");
    let hero = &game.hero;
    assert_eq!([ogre.attack(hero), ogre.attack(hero), chief.attack(hero)], [1, 2, 10]);
    assert_eq!([hero.health(), ogre.health(), chief.health()], [97, 40, 80]);
    assert_eq!(msg_send![chief, manners => String], "hello, you!");
    assert_eq!(Entity::kingdom(chief.class()), "Chief lives below a bridge");

    let made_in_rust = Class::named("Ogre").unwrap().instantiate().unwrap();
    let made_in_rust = made_in_rust.downcast_ref::<Entity>().unwrap();
    made_in_rust.attack(hero);
    game.mods.collect().unwrap();
    assert_eq!(made_in_rust.attack(hero), 2);
    assert_eq!(game.errors(), [""; 0]);
}

#[test]
fn new_methods_take_any_types_that_convert() {
    let game = Game::new();
    game.load(
        "healing",
        r#"
        function objc.Entity:heal(points) self.health = self.health + points end
        hero:heal(1)
        objc.Entity["add:to:"] = function(self, a, b) return a + b end
        function objc.Entity:times(a, b) return a * b end
        "#,
    );
    let hero = &game.hero;
    msg_send![hero, heal: 5u8 => ()];
    assert_eq!(hero.health(), 106);
    assert_eq!(msg_send![hero, add: 1u8, to: 2.5 => f32], 3.5);
    assert_eq!(hero.call_by_name("times", &[2.into(), 3.into()]).unwrap(), 6.into());
}

#[test]
fn wrappers_pass_on_what_lua_cannot_hold() {
    let game = Game::new();
    game.load(
        "echo",
        r#"
        objc.wrap(objc.Entity, "handle", function(original, self, event, times)
          original(self, event, times)
          original(self, event, times * 10)
        end)
        for _, name in ipairs{ "title", "pay", "largest", "explode" } do
          objc.wrap(objc.Entity, name, function(original, ...) return original(...) end)
        end
        "#,
    );
    let mut event = Event { hits: 0 };
    game.hero.handle(&mut event, 2);
    assert_eq!((event.hits, game.hero.title(), game.hero.largest()), (22, "the plain", u64::MAX));
    assert_eq!((game.hero.pay("3"), game.hero.pay("x")), (Ok(3), "x".parse()));
    let panic = catch_unwind(AssertUnwindSafe(|| game.hero.explode())).unwrap_err();
    assert!(format!("{:?}", panic.downcast_ref::<String>()).contains("boom"));
    assert_eq!(game.hero.hits_taken.get(), 3);
    assert_eq!(game.errors(), [""; 0]);
}

#[test]
fn a_failed_override_is_as_if_it_were_not_there() {
    let game = Game::new();
    for (body, expected) in [
        ("error('early')", "bad.lua:2: early"),
        ("original(self, points); error('late')", "bad.lua:2: late"),
        ("return 'text'", "bad.lua:1: the result of `damage`"),
        ("original(self, points)", "nil does not fit"),
        ("return original(self, 'text')", "bad.lua:2: "),
        ("return original(points)", "`self` first"),
        ("while true do end", "bad.lua:2: the script ran past its limit"),
        ("return ('x'):rep(1 << 30)", "memory limit"),
        ("coroutine.yield()", "yield"),
        ("objc.after('x')", "only while a mod loads"),
    ] {
        let wrapper = "objc.wrap(objc.Entity, 'damage', function(original, self, points)";
        game.load("bad", &format!("{wrapper}\n{body}\nend)"));
        game.hero.set_health(100);
        assert_eq!((game.hero.damage(1), game.hero.hits_taken.take()), (99, 1), "{body}");
        let errors = game.errors();
        assert!(errors.len() == 1 && errors[0].contains(expected), "{body}: {errors:?}");
    }
}

#[test]
fn a_failure_with_no_body_left_is_a_send_error() {
    let game = Game::new();
    game.load("bad", "function objc.Entity:sing()\n error('hoarse')\n end");
    let error = try_msg_send![game.hero, sing => ()].unwrap_err();
    assert!(error.to_string().contains("mod `bad`, bad.lua:2: hoarse"), "{error}");
}

#[test]
fn original_ends_with_its_call() {
    let game = Game::new();
    game.load(
        "thief",
        "objc.wrap(objc.Entity, 'damage', function(original) kept = original; return 0 end)
         function later() kept(hero, 1) end",
    );
    assert_eq!(game.hero.damage(1), 0);
    let error = game.mods.call::<()>("thief", "later", ()).unwrap_err();
    assert!(error.message().contains("only while its wrapper runs"), "{error}");
}
