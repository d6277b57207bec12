//! Puts an editor together, and draws a house in it as a user would: with the mouse.

use std::error::Error;

use objc_core::KeyError;
use objc_core::prelude::*;

use super::model::canvas::{Canvas, CanvasDelegate};
use super::model::controls::{Button, Label, Window};
use super::model::geometry::{Point, Rect};
use super::model::shapes::{Ellipse, Rectangle, Shape, Triangle};
use super::model::svg::Svg;
use super::model::view::View;

/// A delegate that snaps shapes to a grid, and has no opinion on what may be selected.
#[objc_class]
pub struct Grid {
    base: LocalObject,
    step: i32,
}

#[objc_methods]
impl CanvasDelegate for Grid {
    fn constrain(&self, frame: Rect) -> Rect {
        let snap = |at: i32| (at + self.step / 2).div_euclid(self.step) * self.step;
        Rect { x: snap(frame.x), y: snap(frame.y), ..frame }
    }
}

pub struct Editor {
    pub window: Id<Window>,
    pub canvas: Id<Canvas>,
    toolbar: Id<View>,
    /// The canvas does not keep its delegate alive.
    _grid: Id<Grid>,
}

impl Editor {
    pub fn new() -> Result<Self, KeyError> {
        let window = Id::new(Window::new(400, 300));
        let toolbar = Id::new(View::new(Rect::new(0, 0, 400, 36), "gainsboro"));
        let canvas = Id::new(Canvas::new(Rect::new(0, 36, 400, 240), "lightcyan"));
        let status = Id::new(Label::new(Rect::new(0, 276, 400, 24), "gainsboro", ""));
        window.add_child(&toolbar);
        window.add_child(&canvas);
        window.add_child(&status);
        canvas.select(None);

        let grid = Id::new(Grid { base: LocalObject::new(), step: 20 });
        canvas.set_delegate(Some(Id::from(&grid)));

        let add_button = |title, fill, action| {
            let frame = Rect::new(6 + 65 * toolbar.children().len() as i32, 6, 60, 24);
            let button = Id::new(Button::new(Label::new(frame, fill, title), action));
            toolbar.add_child(&button);
            button
        };
        add_button("Undo", "white", sel!(undo:));
        add_button("Redo", "white", sel!(redo:));
        add_button("Delete", "white", sel!(delete:));
        add_button("Shadow", "white", sel!(toggle_shadow:));
        for (title, fill) in [("Red", "tomato"), ("Gold", "gold")] {
            add_button(title, fill, sel!(take_fill:)).set_target(Some(Id::from(&canvas)));
        }

        // The path follows the selection: this hears of a new one, and of moves of the current one.
        let observation = canvas.observe_now("selection.frame", move |change| {
            status.set_text(match change.new.to::<Rect>() {
                Ok(Rect { x, y, width, height }) => format!("{width} by {height} at {x}, {y}"),
                Err(_) => "No selection".into(),
            });
        })?;
        observation.forever();

        Ok(Self { window, canvas, toolbar, _grid: grid })
    }

    /// Clicks the button with this title.
    pub fn press(&self, title: &str) {
        let has_title = |view: &Id<View>| msg_send![view, text => String] == title;
        let button = self.toolbar.children().into_iter().find(has_title);
        let Rect { x, y, .. } = button.expect("the toolbar has the button").frame();
        self.window.click(Point { x, y });
    }

    /// Drags the mouse from the middle of `shape`, which selects whatever is in front there.
    pub fn drag(&self, shape: &Shape, x: i32, y: i32) {
        self.window.drag(self.middle_of(shape), Point { x, y });
    }

    pub fn click(&self, shape: &Shape) {
        self.window.click(self.middle_of(shape));
    }

    fn middle_of(&self, shape: &Shape) -> Point {
        let (origin, Rect { x, y, width, height }) = (self.canvas.frame(), shape.frame());
        Point { x: origin.x + x + width / 2, y: origin.y + y + height / 2 }
    }
}

/// Runs the whole script in a new editor, and returns its window as SVG.
pub fn run() -> Result<String, Box<dyn Error>> {
    let editor = Editor::new()?;
    let shape = |x, y, width, height, fill| Shape::new(Rect::new(x, y, width, height), fill);
    let lawn = Id::new(Rectangle { base: shape(0, 180, 400, 60, "yellowgreen") });
    let walls = Id::new(Rectangle { base: shape(100, 120, 120, 80, "wheat") });
    let door = Id::new(Rectangle { base: shape(170, 150, 30, 50, "sienna") });
    let roof = Id::new(Triangle { base: shape(0, 0, 160, 60, "gray") });
    let sun = Id::new(Ellipse { base: shape(200, 10, 50, 50, "gray") });
    let cloud = Id::new(Ellipse { base: shape(270, 90, 90, 30, "gray") });
    for shape in [&lawn as &Shape, &walls, &door, &roof, &sun, &cloud] {
        editor.canvas.add(shape);
    }

    editor.drag(&roof, 77, 64); // The grid puts it right on the walls.
    editor.press("Red");
    editor.press("Shadow");

    editor.click(&cloud);
    editor.press("Delete");
    editor.press("Delete"); // With no selection, nothing in the chain answers.

    editor.click(&walls);
    editor.press("Delete");
    editor.press("Undo"); // They come back behind the door.

    editor.drag(&sun, 118, 7);
    editor.press("Gold");
    editor.press("Shadow");
    editor.press("Undo");
    editor.press("Undo");
    editor.press("Redo"); // Gold again, with no shadow.

    Ok(Svg::document(|svg| editor.window.render(svg))?)
}
