//! Draws the game. It fits a terminal of 80 by 24.

use objc_core::Id;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Paragraph, Wrap};

use crate::dungeon::{Dungeon, LEVELS};
use crate::entities::{self, Creature, Entity};
use crate::game::Game;
use crate::map::{HEIGHT, Map, Position, WIDTH};
use crate::mod_folder::Status;
use crate::text::{printable, printable_char};

const KEYS: &str = " arrows or hjkl: move, attack   space: wait   n: new game   q: quit";

pub fn draw(frame: &mut Frame, game: &Game) {
    let statuses = game.mods.statuses();
    let rows = Layout::vertical([Length(HEIGHT as u16 + 2), Fill(1), Length(1)]);
    let [top, bottom, keys] = frame.area().layout(&rows);
    let [map, side] = top.layout(&Layout::horizontal([Length(WIDTH as u16 + 2), Fill(1)]));
    let mods_height = statuses.len().clamp(1, 8) as u16 + 2;
    let [creatures, mods] = side.layout(&Layout::vertical([Fill(1), Length(mods_height)]));

    frame.render_widget(map_panel(&game.dungeon), map);
    frame.render_widget(creatures_panel(&game.dungeon), creatures);
    frame.render_widget(mods_panel(&statuses), mods);
    frame.render_widget(KEYS.dark_gray(), keys);
    match errors_panel(&statuses) {
        Some(panel) => {
            let [messages, errors] = bottom.layout(&Layout::horizontal([Fill(1), Fill(1)]));
            frame.render_widget(messages_panel(&game.dungeon, messages), messages);
            frame.render_widget(panel, errors);
        }
        None => frame.render_widget(messages_panel(&game.dungeon, bottom), bottom),
    }
}

fn panel<'a>(title: &str, lines: Vec<Line<'a>>) -> Paragraph<'a> {
    Paragraph::new(lines).block(Block::bordered().title(format!(" {title} ")))
}

fn map_panel(dungeon: &Dungeon) -> Paragraph<'static> {
    let row = |y| (0..WIDTH).map(|x| terrain(&dungeon.map(), Position { x, y })).collect();
    let mut rows: Vec<Line> = (0..HEIGHT).map(row).collect();

    // What is drawn later is on top.
    let mut entities = dungeon.all::<Entity>();
    entities.sort_by_key(|entity| entity.downcast_ref::<Creature>().is_some());
    entities.push(Id::upcast(dungeon.hero()));
    for entity in entities {
        let Position { x, y } = entity.position();
        if let Some(cell) = rows.get_mut(y as usize).and_then(|row| row.spans.get_mut(x as usize)) {
            *cell = glyph(&entity);
        }
    }

    let title = if dungeon.is_won() {
        "You have escaped! Press n to play again".to_owned()
    } else if dungeon.hero().is_alive() {
        format!("Level {} of {LEVELS}: find the stairs (>)", dungeon.depth())
    } else {
        "You have died. Press n to play again".to_owned()
    };
    panel(&title, rows)
}

fn terrain(map: &Map, Position { x, y }: Position) -> Span<'static> {
    let mut around =
        (-1..=1).flat_map(|dy| (-1..=1).map(move |dx| Position { x: x + dx, y: y + dy }));
    if map.is_floor(Position { x, y }) {
        ".".dark_gray()
    } else if around.any(|position| map.is_floor(position)) {
        "#".blue()
    } else {
        " ".into()
    }
}

/// Always one column wide, whatever a mod answers.
fn glyph(entity: &Entity) -> Span<'static> {
    let glyph = Span::raw(printable_char(entity.glyph()).to_string());
    let glyph = if glyph.width() == 1 { glyph } else { "?".into() };
    glyph.bold().fg(match entity.color() {
        entities::Color::White => Color::Reset,
        entities::Color::Red => Color::Red,
        entities::Color::Green => Color::Green,
        entities::Color::Yellow => Color::Yellow,
        entities::Color::Blue => Color::Blue,
        entities::Color::Magenta => Color::Magenta,
        entities::Color::Cyan => Color::Cyan,
    })
}

/// The hero, and then the others from the nearest.
fn creatures_panel(dungeon: &Dungeon) -> Paragraph<'static> {
    let hero = dungeon.hero();
    let mut others = dungeon.all::<Creature>();
    others.sort_by_cached_key(|creature| creature.position().distance(hero.position()));
    let mut lines = vec![creature_line(&hero)];
    lines.extend(others.iter().map(|creature| creature_line(creature)));
    panel("Creatures", lines)
}

fn creature_line(creature: &Creature) -> Line<'static> {
    let name = printable(&creature.name());
    let health = creature.health().max(0);
    glyph(creature) + format!(" {name:<16.16} {health:>3}/{}", creature.max_health()).into()
}

fn mods_panel(statuses: &[Status]) -> Paragraph<'static> {
    let line = |status: &Status| {
        let state = match (status.is_running, &status.error) {
            (true, None) => "running".green(),
            (true, Some(_)) => "has an error".yellow(),
            (false, _) => "not loaded".red(),
        };
        Span::raw(format!("{:<15.15} ", printable(&status.name))) + state
    };
    panel("Mods: save one to reload", statuses.iter().map(line).collect())
}

/// `None` if no mod has an error.
fn errors_panel(statuses: &[Status]) -> Option<Paragraph<'static>> {
    let errors = statuses.iter().filter_map(|status| status.error.as_deref());
    let lines: Vec<_> = errors.map(|error| Line::from(printable(error))).collect();
    (!lines.is_empty()).then(|| panel("Errors", lines).wrap(Wrap { trim: true }).red())
}

/// As many of the latest messages as fit in `area`.
fn messages_panel(dungeon: &Dungeon, area: Rect) -> Paragraph<'static> {
    let messages = dungeon.messages();
    let hidden = messages.len().saturating_sub(area.height.saturating_sub(2).into());
    panel("Messages", messages.iter().skip(hidden).cloned().map(Line::from).collect())
}
