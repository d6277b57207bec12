//! The window and what is in it besides the drawing.

use std::cell::RefCell;

use objc_core::prelude::*;

use super::geometry::{Point, Rect};
use super::svg::{Drawn, Svg};
use super::view::View;

#[objc_class]
pub struct Window {
    base: View,
    /// Where the search for an action's receiver starts.
    #[property]
    pub first_responder: RefCell<Weak<View>>,
}

#[objc_methods]
impl Window {
    pub fn new(width: i32, height: i32) -> Self {
        let base = View::new(Rect::new(0, 0, width, height), "white");
        Self { base, first_responder: RefCell::default() }
    }

    pub fn click(&self, at: Point) -> Option<Id<View>> {
        self.hit_test(at).inspect(|hit| hit.mouse_down(hit))
    }

    pub fn drag(&self, from: Point, by: Point) {
        msg_send![self.click(from), mouse_dragged: by];
    }

    #[overrides]
    pub fn render(&self, svg: &mut Svg) -> Drawn {
        let Rect { width, height, .. } = self.frame();
        svg.element(
            "svg",
            &[("width", &width), ("height", &height)],
            |svg| msg_send![super(self), render: svg],
        )
    }
}

#[objc_class]
pub struct Label {
    base: View,
    #[property]
    pub text: RefCell<String>,
}

#[objc_methods]
impl Label {
    pub fn new(frame: Rect, fill: &'static str, text: &str) -> Self {
        Self { base: View::new(frame, fill), text: RefCell::new(text.into()) }
    }

    #[overrides]
    pub fn draw(&self, svg: &mut Svg) -> Drawn {
        msg_send![super(self), draw: svg]?;
        svg.element(
            "text",
            &[
                ("x", &6),
                ("y", &16),
                ("font-family", &"sans-serif"),
                ("font-size", &12),
                ("fill", &"black"),
            ],
            |svg| svg.text(&self.text()),
        )
    }
}

#[objc_class]
pub struct Button {
    base: Label,
    /// A message with one argument, the button.
    action: Sel,
    /// With no target, the action goes to the first view in the responder chain that has it.
    #[property]
    pub target: RefCell<Weak<Object>>,
}

#[objc_methods]
impl Button {
    pub fn new(base: Label, action: Sel) -> Self {
        Self { base, action, target: RefCell::default() }
    }

    /// Who would get the action now.
    pub fn receiver(&self) -> Option<Id<Object>> {
        self.target().or_else(|| {
            let first = self.enclosing::<Window>()?.first_responder()?;
            first.chain().find(|view| view.responds_to(self.action)).map(Id::upcast)
        })
    }

    #[overrides]
    pub fn mouse_down(&self, _hit: &View) {
        msg_send![self.receiver(), (self.action): self => ()];
    }
}
