//! The classes that these tests share.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::thread;

use objc_core::prelude::*;

#[objc_protocol]
pub trait Sized2d {
    fn area(&self) -> u32;
}

#[objc_class]
#[derive(Default)]
pub struct View {
    pub base: LocalObject,
    #[property]
    pub side: Cell<u32>,
    #[property]
    pub parent: RefCell<Weak<View>>,
    pub children: RefCell<Vec<Id<View>>>,
    pub on_dealloc: Cell<Option<Callback>>,
    /// Its count shows whether the fields have been dropped.
    pub witness: Rc<()>,
}

pub type Callback = Box<dyn FnOnce(&View)>;

#[objc_methods]
impl View {
    #[dealloc]
    fn finish(&self) {
        if let Some(callback) = self.on_dealloc.take() {
            callback(self);
        }
    }
}

#[objc_methods]
impl Sized2d for View {
    fn area(&self) -> u32 {
        self.side().pow(2)
    }
}

#[objc_class]
#[derive(Default)]
pub struct Button {
    pub base: View,
}

/// A new view, and a function that says whether its fields have been dropped.
pub fn watched_view() -> (Id<View>, impl Fn() -> bool) {
    let view = Id::new(View::default());
    let witness = Rc::downgrade(&view.witness);
    (view, move || witness.strong_count() == 0)
}

pub fn untyped(view: Id<View>) -> Id<Object> {
    Id::upcast(view)
}

/// Runs `work` on a new thread, and waits until that has ended.
pub fn elsewhere<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    thread::scope(|scope| scope.spawn(work).join().unwrap())
}
