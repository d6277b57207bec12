//! The document: shapes, a selection, and edits that can be undone.

use std::cell::RefCell;

use objc_core::prelude::*;

use super::controls::{Button, Window};
use super::geometry::{Point, Rect};
use super::shapes::Shape;
use super::undo::History;
use super::view::View;

#[objc_protocol]
pub trait CanvasDelegate {
    /// Where a shape that was dragged to `frame` should land.
    #[optional]
    fn constrain(&self, frame: Rect) -> Rect;

    #[optional]
    fn should_select(&self, shape: &Shape) -> bool;
}

#[objc_class]
#[derive(Default)]
pub struct Canvas {
    base: View,
    #[property]
    pub delegate: RefCell<Weak<dyn CanvasDelegate>>,
    #[property]
    pub selection: RefCell<Weak<Shape>>,
    pub history: Id<History>,
}

// Each edit records its inverse, which is an edit too, and so records the redo.
#[objc_methods]
impl Canvas {
    pub fn new(frame: Rect, fill: &'static str) -> Self {
        Self { base: View::new(frame, fill), ..Self::default() }
    }

    pub fn add(&self, shape: &Shape) {
        self.insert(shape, self.children().len());
    }

    pub fn insert(&self, shape: &Shape, at: usize) {
        self.insert_child(shape, at);
        self.history.on_undo(invocation![self, remove: shape]);
    }

    pub fn remove(&self, shape: &Shape) {
        if self.selection().is_some_and(|selection| selection.is(shape)) {
            self.select(None);
        }
        if let Some(at) = self.remove_child(shape) {
            self.history.on_undo(invocation![self, insert: shape, at: at]);
        }
    }

    pub fn place(&self, shape: &Shape, frame: Rect) {
        self.history.on_undo(invocation![self, place: shape, frame: shape.frame()]);
        shape.set_frame(frame);
    }

    pub fn paint(&self, shape: &Shape, fill: &'static str) {
        self.history.on_undo(invocation![self, paint: shape, fill: shape.fill()]);
        shape.set_fill(fill);
    }
}

// The mouse, and the actions of buttons.
#[objc_methods]
impl Canvas {
    pub fn select(&self, shape: Option<&Shape>) {
        self.set_selection(shape.map(Shape::to_id));
        let responder = shape.map_or(self as &View, |shape| shape);
        msg_send![self.enclosing::<Window>(), set_first_responder: Some(responder.to_id())];
    }

    #[overrides]
    pub fn mouse_down(&self, hit: &View) {
        let allowed = |shape: &&Shape| {
            self.delegate().and_then(|delegate| delegate.should_select(shape)).unwrap_or(true)
        };
        self.select(hit.downcast_ref().filter(allowed));
    }

    #[overrides]
    pub fn mouse_dragged(&self, by: Point) {
        let Some(shape) = self.selection() else { return };
        let frame = shape.frame().offset(by);
        let constrained = self.delegate().and_then(|delegate| delegate.constrain(frame));
        self.place(&shape, constrained.unwrap_or(frame));
    }

    pub fn take_fill(&self, sender: &Button) {
        if let Some(shape) = self.selection() {
            self.paint(&shape, sender.fill());
        }
    }

    pub fn undo(&self, _sender: &Button) {
        self.history.undo();
    }

    pub fn redo(&self, _sender: &Button) {
        self.history.redo();
    }
}
