//! A view tree: layout, hit testing, events that bubble up through weak parents, building and freeing.

use objc_core::prelude::*;

use super::super::{Cell, RefCell, Root};
use crate::cells::LikeIvar;
use crate::common::views::{DEPTH, Event, FAN_OUT, Point, Rect, SCREEN, Scene, points};

with_cells! {
    #[objc_class]
    #[derive(Default)]
    struct View {
        base: Root,
        tag: usize,
        #[property]
        frame: Cell<Rect>,
        #[property]
        parent: RefCell<Weak<View>>,
        children: RefCell<Vec<Id<View>>>,
    }
}

#[objc_methods]
impl View {
    fn add_child(&self, child: Id<View>) {
        child.set_parent(Some(self.to_id()));
        self.children.update(|children| children.push(child));
    }

    fn lay_out(&self, frame: Rect) {
        self.set_frame(frame);
    }

    /// The deepest view at `point`.
    fn hit_test(&self, point: Point) -> Option<Id<View>> {
        if !self.frame().contains(point) {
            return None;
        }
        let deeper = self.children.read().iter().find_map(|child| child.hit_test(point));
        deeper.or_else(|| Some(self.to_id()))
    }

    /// Returns the tag of the view that took the event.
    fn handle(&self, event: Event) -> Option<usize> {
        self.parent()?.handle(event)
    }
}

#[objc_class]
struct Stack {
    base: View,
}

#[objc_methods]
impl Stack {
    #[dynamic]
    fn slot(&self, frame: Rect, index: usize, count: usize) -> Rect;

    #[overrides]
    fn lay_out(&self, frame: Rect) {
        msg_send![super(self), lay_out: frame];
        let children = self.children.read();
        for (index, child) in children.iter().enumerate() {
            child.lay_out(self.slot(frame, index, children.len()));
        }
    }
}

#[objc_class]
struct Row {
    base: Stack,
}

#[objc_methods]
impl Row {
    #[overrides]
    fn slot(&self, frame: Rect, index: usize, count: usize) -> Rect {
        frame.column(index, count)
    }
}

#[objc_class]
struct Column {
    base: Stack,
}

#[objc_methods]
impl Column {
    #[overrides]
    fn slot(&self, frame: Rect, index: usize, count: usize) -> Rect {
        frame.row(index, count)
    }
}

#[objc_class]
struct Window {
    base: Row,
}

#[objc_methods]
impl Window {
    #[overrides]
    fn handle(&self, _event: Event) -> Option<usize> {
        Some(self.tag)
    }
}

#[objc_class]
struct Label {
    base: View,
}

#[objc_methods]
impl Label {
    #[overrides]
    fn lay_out(&self, frame: Rect) {
        msg_send![super(self), lay_out: frame.inset(4.0)];
    }
}

#[objc_class]
struct Button {
    base: View,
}

#[objc_methods]
impl Button {
    #[overrides]
    fn handle(&self, event: Event) -> Option<usize> {
        if event == Event::Click { Some(self.tag) } else { msg_send![super(self), handle: event] }
    }
}

#[derive(Default)]
pub struct Windows {
    windows: Vec<Id<View>>,
    leaves: Vec<Id<View>>,
    view_count: usize,
}

impl Windows {
    /// A view with `depth` levels of views below it.
    fn grow(&mut self, depth: u32) -> Id<View> {
        self.view_count += 1;
        let base = View { tag: self.view_count, ..View::default() };
        let view: Id<View> = match depth {
            0 if base.tag.is_multiple_of(3) => Id::upcast(Id::new(Button { base })),
            0 => Id::upcast(Id::new(Label { base })),
            DEPTH => Id::upcast(Id::new(Window { base: Row { base: Stack { base } } })),
            _ if depth.is_multiple_of(2) => Id::upcast(Id::new(Row { base: Stack { base } })),
            _ => Id::upcast(Id::new(Column { base: Stack { base } })),
        };
        if depth == 0 {
            self.leaves.push(view.clone());
        } else {
            (0..FAN_OUT).for_each(|_| view.add_child(self.grow(depth - 1)));
        }
        view
    }
}

impl Scene for Windows {
    fn build(windows: usize) -> Self {
        let mut scene = Self::default();
        scene.windows = (0..windows).map(|_| scene.grow(DEPTH)).collect();
        scene
    }

    fn view_count(&self) -> usize {
        self.view_count
    }

    fn lay_out(&self) -> u64 {
        self.windows.iter().for_each(|window| window.lay_out(SCREEN));
        self.leaves.iter().step_by(61).map(|leaf| leaf.frame().checksum()).sum()
    }

    fn hit_test(&self) -> u64 {
        let hits =
            self.windows.iter().flat_map(|it| points().filter_map(|point| it.hit_test(point)));
        hits.map(|view| view.tag as u64).sum()
    }

    fn bubble(&self) -> u64 {
        let events = [Event::Click, Event::Key].into_iter().cycle();
        let tags = self.leaves.iter().zip(events).filter_map(|(leaf, event)| leaf.handle(event));
        tags.sum::<usize>() as u64
    }
}
