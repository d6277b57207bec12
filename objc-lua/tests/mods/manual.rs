//! The samples in the chapter for authors of mods.

use crate::game::Game;

#[test]
fn every_sample_runs() {
    let chapter = include_str!("../../../docs/lua-mods.md");
    let samples: Vec<_> = chapter.split("```lua").skip(1).collect();
    assert!(samples.len() >= 5);
    for sample in samples {
        let game = Game::new();
        game.run(sample.split_once("```").unwrap().0);
        assert_eq!(game.errors(), [""; 0]);
    }
}
