//! A view tree: layout, hit testing, events that bubble up through weak parents, building and freeing.

use super::super::{Bounds, Rc, RefCell, Weak, WideCell};
use crate::cells::LikeIvar;
use crate::common::views::{DEPTH, Event, FAN_OUT, Point, Rect, SCREEN, Scene, points};

struct View<K: ?Sized = dyn Kind> {
    tag: usize,
    frame: WideCell<Rect>,
    parent: RefCell<Option<Weak<View>>>,
    children: RefCell<Vec<Rc<View>>>,
    kind: K,
}

/// What a kind of view may override.
trait Kind: Bounds {
    fn lay_out(&self, view: &View, frame: Rect) {
        view.frame.set(frame);
    }

    /// The deepest view at `point`.
    fn hit_test(&self, view: &Rc<View>, point: Point) -> Option<Rc<View>> {
        if !view.frame.get().contains(point) {
            return None;
        }
        let deeper = view.children.read().iter().find_map(|it| it.kind.hit_test(it, point));
        deeper.or_else(|| Some(view.clone()))
    }

    /// Returns the tag of the view that took the event.
    fn handle(&self, view: &View, event: Event) -> Option<usize> {
        view.pass_up(event)
    }
}

impl View {
    fn new(tag: usize, kind: impl Kind + 'static) -> Rc<Self> {
        let (frame, parent, children) = Default::default();
        Rc::new(View { tag, frame, parent, children, kind })
    }

    fn add_child(self: &Rc<Self>, child: Rc<View>) {
        child.parent.set(Some(Rc::downgrade(self)));
        self.children.update(|children| children.push(child));
    }

    fn stack(&self, frame: Rect, slot: impl Fn(Rect, usize, usize) -> Rect) {
        self.frame.set(frame);
        let children = self.children.read();
        for (index, child) in children.iter().enumerate() {
            child.kind.lay_out(child, slot(frame, index, children.len()));
        }
    }

    fn pass_up(&self, event: Event) -> Option<usize> {
        let parent = self.parent.read().as_ref()?.upgrade()?;
        parent.kind.handle(&parent, event)
    }
}

struct Row;

impl Kind for Row {
    fn lay_out(&self, view: &View, frame: Rect) {
        view.stack(frame, Rect::column);
    }
}

struct Column;

impl Kind for Column {
    fn lay_out(&self, view: &View, frame: Rect) {
        view.stack(frame, Rect::row);
    }
}

struct Window;

impl Kind for Window {
    fn lay_out(&self, view: &View, frame: Rect) {
        Row.lay_out(view, frame);
    }

    fn handle(&self, view: &View, _: Event) -> Option<usize> {
        Some(view.tag)
    }
}

struct Label;

impl Kind for Label {
    fn lay_out(&self, view: &View, frame: Rect) {
        view.frame.set(frame.inset(4.0));
    }
}

struct Button;

impl Kind for Button {
    fn handle(&self, view: &View, event: Event) -> Option<usize> {
        if event == Event::Click { Some(view.tag) } else { view.pass_up(event) }
    }
}

#[derive(Default)]
pub struct Windows {
    windows: Vec<Rc<View>>,
    leaves: Vec<Rc<View>>,
    view_count: usize,
}

impl Windows {
    /// A view with `depth` levels of views below it.
    fn grow(&mut self, depth: u32) -> Rc<View> {
        self.view_count += 1;
        let tag = self.view_count;
        let view = match depth {
            0 if tag.is_multiple_of(3) => View::new(tag, Button),
            0 => View::new(tag, Label),
            DEPTH => View::new(tag, Window),
            _ if depth.is_multiple_of(2) => View::new(tag, Row),
            _ => View::new(tag, Column),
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
        self.windows.iter().for_each(|window| window.kind.lay_out(window, SCREEN));
        self.leaves.iter().step_by(61).map(|leaf| leaf.frame.get().checksum()).sum()
    }

    fn hit_test(&self) -> u64 {
        let windows = self.windows.iter();
        let hits = windows.flat_map(|it| points().filter_map(|point| it.kind.hit_test(it, point)));
        hits.map(|view| view.tag as u64).sum()
    }

    fn bubble(&self) -> u64 {
        let sent = self.leaves.iter().zip([Event::Click, Event::Key].into_iter().cycle());
        sent.filter_map(|(leaf, event)| leaf.kind.handle(leaf, event)).sum::<usize>() as u64
    }
}
