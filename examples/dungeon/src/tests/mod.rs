//! Plays seeded games on ratatui's test back end, each with its own copy of the mods.

mod picture;
mod player;

use std::fs;
use std::path::Path;

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use self::player::Player;
use crate::entities::Monster;

#[test]
fn a_seeded_game_is_won_and_plays_the_same_again() {
    let play = || {
        let player = Player::new();
        let mut messages = Vec::new();
        while !player.game.dungeon.is_won() && messages.len() < 1000 {
            player.take_turn();
            messages.push(player.game.dungeon.messages().back().cloned());
        }
        player.assert_shows("You have escaped!");
        (messages, player.screen())
    };
    assert_eq!(play(), play());
}

#[test]
fn a_dead_hero_stays_put_until_a_new_game() {
    let player = Player::new();
    let hero = player.game.dungeon.hero();
    let position = hero.position();
    hero.damage(100);
    player.press(KeyCode::Right);
    assert_eq!(hero.position(), position);
    player.assert_shows("You have died");

    player.press(KeyCode::Char('n'));
    player.assert_shows("45/45");
    assert!(player.game.press(KeyCode::Char('q').into()).is_break());
    assert!(player.game.press(KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL)).is_break());
}

#[test]
fn a_live_monster_follows_its_mod_through_a_reload_an_error_and_deletion() {
    let mut player = Player::new();
    player.take_turn();
    player.assert_shows("O ogre");

    player.edit("ogres.lua", r#""O""#, r#""Ö""#);
    player.assert_shows("Loaded ogres.");
    player.assert_shows("Ö ogre");

    player.edit("ogres.lua", r#""Ö" end"#, r#""X" end end"#);
    player.take_turn();
    player.assert_shows("ogres.lua:5:");
    player.assert_shows("Ö ogre");

    player.edit("ogres.lua", "end end", "end");
    player.assert_shows("X ogre");
    assert!(!player.screen().contains("Errors"));

    fs::remove_file(player.path("ogres.lua")).unwrap();
    player.settle();
    player.assert_shows("Unloaded ogres.");
    player.assert_shows("m ogre");
    player.press(KeyCode::Char('n'));
    assert_eq!(player.game.dungeon.all::<Monster>().len(), 3);
}

#[test]
fn rules_apply_in_their_stated_order() {
    let mut player = Player::new();
    let hero = player.game.dungeon.hero();
    player.edit("criticals.lua", "ONE_IN = 6", "ONE_IN = 1");
    assert_eq!(hero.damage(3), 5);
    player.edit("criticals.lua", "objc.after(", "objc.before(");
    assert_eq!(hero.damage(3), 4);
}

#[test]
fn a_save_by_rename_with_a_byte_order_mark_and_crlf_is_one_reload() {
    let mut player = Player::new();
    let path = player.path("ogres.lua");
    let source = fs::read_to_string(&path).unwrap().replace(r#""O""#, r#""W""#);

    fs::rename(&path, player.path("ogres.lua~")).unwrap();
    fs::write(player.path(".ogres.lua"), format!("\u{feff}{}", source.replace('\n', "\r\n")))
        .unwrap();
    player.game.tick();
    player.assert_shows("O ogre");

    fs::rename(player.path(".ogres.lua"), &path).unwrap();
    player.settle();
    player.assert_shows("W ogre");
    assert_eq!(*player.game.dungeon.messages(), ["The hero enters level 1.", "Loaded ogres."]);
}

#[test]
fn files_that_are_no_mods_are_ignored() {
    let mut player = Player::new();
    fs::create_dir(player.path("folder.lua")).unwrap();
    for name in [".#ogres.lua", "objc.d.lua", "notes.txt"] {
        player.save(name, "not Lua");
    }
    assert_eq!(player.game.mods.statuses().len(), 3);
}

#[test]
fn a_mod_loads_once_the_class_that_it_needs_is_there() {
    let mut player = Player::new();
    player.save("a_chief.lua", r#"objc.class("Chief", objc.Troll)"#);
    player.assert_shows("not loaded");
    player.save("trolls.lua", r#"objc.class("Troll", objc.Monster)"#);
    player.assert_shows("Loaded a_chief.");
}

#[test]
fn a_rule_that_never_ends_is_reported_and_skipped() {
    let mut player = Player::new();
    player.save("criticals.lua", "");
    player.edit("shield.lua", "points = points - BLOCKED", "while true do end");
    assert_eq!(player.game.dungeon.hero().damage(3), 3);
    player.assert_shows("shield.lua:7: the script ran past");

    // An error in a new version matters more than one in the version that still runs.
    player.save("shield.lua", "?");
    player.game.dungeon.hero().damage(3);
    player.assert_shows("shield.lua:1: unexpected symbol");
}

#[test]
fn text_from_mods_has_no_control_characters() {
    let mut player = Player::new();
    let source = r#"
        function objc.Hero:glyph() return "\27" end
        function objc.Hero:name() return "\27[2J\u{9b}" end
        function objc.Rat:glyph() return "鼠" end
        dungeon:say("said\27]0;title\7")
        print("printed\r\n\u{202e}", 1)
    "#;
    player.save("noisy.lua", source);
    player.save("broken.lua", r#"error("\27[31m\nred")"#);
    for text in ["� �[2J�", "? rat", "said�]0;title�", "printed  � 1", "[31m red"] {
        player.assert_shows(text);
    }
}

#[test]
fn any_size_of_terminal_will_do() {
    let mut player = Player::new();
    player.save("broken.lua", "?");
    for (width, height) in [(0, 0), (1, 1), (10, 3), (51, 17), (300, 100)] {
        let has_hero = player.frame(width, height).content.iter().any(|cell| cell.symbol() == "@");
        assert_eq!(has_hero, width > 10);
    }
}

/// Run with `UPDATE_PICTURE=1` to draw the README's picture again.
#[test]
fn the_picture_is_a_frame_of_the_game() {
    let mut player = Player::new();
    while !player.game.dungeon.messages().iter().any(|message| message.contains("ogre hits")) {
        assert!(player.game.dungeon.hero().is_alive() && !player.game.dungeon.is_won());
        player.take_turn();
    }
    player.edit("ogres.lua", "return 7", "return 9");
    player.edit("shield.lua", "objc.Creature, \"damage\"", "objc.Creature, \"damge\"");

    let picture = picture::svg(&player.frame(80, 24));
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("dungeon.svg");
    if std::env::var_os("UPDATE_PICTURE").is_some() {
        fs::write(&path, &picture).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == picture, "it is now:\n{}", player.screen());
}
