//! The tree of views, and the responder chain that runs up it.

use std::cell::{Cell, RefCell};

use objc_core::prelude::*;

use super::geometry::{Point, Rect};
use super::svg::{Drawn, Svg};

#[objc_class]
#[derive(Default)]
pub struct View {
    base: LocalObject,
    /// In the parent's coordinates.
    #[property]
    pub frame: Cell<Rect>,
    #[property]
    pub fill: Cell<&'static str>,
    #[property(get = pub)]
    parent: RefCell<Weak<View>>,
    /// From back to front.
    #[property(readonly)]
    pub children: RefCell<Vec<Id<View>>>,
}

#[objc_methods]
impl View {
    pub fn new(frame: Rect, fill: &'static str) -> Self {
        Self { frame: frame.into(), fill: fill.into(), ..Self::default() }
    }

    pub fn add_child(&self, child: &View) {
        let at = self.children.borrow().len();
        self.insert_child(child, at);
    }

    pub fn insert_child(&self, child: &View, at: usize) {
        self.children.borrow_mut().insert(at, child.to_id());
        child.set_parent(Some(self.to_id()));
    }

    /// Returns the place that `child` had, if it was one.
    pub fn remove_child(&self, child: &View) -> Option<usize> {
        let at = self.children.borrow().iter().position(|it| it.is(child))?;
        self.children.borrow_mut().remove(at);
        child.set_parent(None);
        Some(at)
    }

    /// The frontmost, innermost view at `point`, which is in the parent's coordinates.
    pub fn hit_test(&self, point: Point) -> Option<Id<View>> {
        let point = self.frame().locate(point)?;
        let child = self.children.borrow().iter().rev().find_map(|child| child.hit_test(point));
        child.or_else(|| Some(self.to_id()))
    }

    /// A view that has no use for a click passes it up. So does nil, to nobody.
    pub fn mouse_down(&self, hit: &View) {
        msg_send![self.parent(), mouse_down: hit];
    }

    pub fn mouse_dragged(&self, by: Point) {
        msg_send![self.parent(), mouse_dragged: by];
    }

    /// Writes this view and its children as SVG.
    pub fn render(&self, svg: &mut Svg) -> Drawn {
        let Rect { x, y, .. } = self.frame();
        let transform = format!("translate({x} {y})");
        svg.element("g", &[("transform", &transform), ("fill", &self.fill())], |svg| {
            self.draw(svg)?;
            self.children.borrow().iter().try_for_each(|child| child.render(svg))
        })
    }

    /// Writes this view alone, in its own coordinates.
    pub fn draw(&self, svg: &mut Svg) -> Drawn {
        let Rect { width, height, .. } = self.frame();
        svg.shape("rect", &[("width", &width), ("height", &height)])
    }
}

impl View {
    /// The responder chain: this view, its parent, and so on up to the window.
    pub fn chain(&self) -> impl Iterator<Item = Id<View>> {
        std::iter::successors(Some(self.to_id()), |view| view.parent())
    }

    /// The nearest view in the chain that is a `T`.
    pub fn enclosing<T: ObjcClass>(&self) -> Option<Id<T>> {
        self.chain().find_map(|view| Id::downcast(view).ok())
    }
}
