//! Undo by invocations: an edit writes down the message that reverses it.

use std::cell::{Cell, RefCell};

use objc_core::ArgumentError;
use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
pub struct History {
    base: LocalObject,
    undos: RefCell<Vec<KeptInvocation>>,
    redos: RefCell<Vec<KeptInvocation>>,
    mode: Cell<Mode>,
}

#[derive(Clone, Copy, Default)]
enum Mode {
    #[default]
    Editing,
    Undoing,
    Redoing,
}

#[objc_methods]
impl History {
    pub fn record(&self, inverse: KeptInvocation) {
        let stack = match self.mode.get() {
            Mode::Editing => {
                self.redos.take();
                &self.undos
            }
            Mode::Undoing => &self.redos,
            Mode::Redoing => &self.undos,
        };
        stack.borrow_mut().push(inverse);
    }

    pub fn undo(&self) {
        self.replay(&self.undos, Mode::Undoing);
    }

    pub fn redo(&self) {
        self.replay(&self.redos, Mode::Redoing);
    }
}

impl History {
    /// Records an `invocation!`. Its target is held weakly, since it may own this history.
    pub fn on_undo(&self, inverse: Result<KeptInvocation, ArgumentError>) {
        self.record(inverse.expect("an edit's arguments can be kept").weakly());
    }

    fn replay(&self, stack: &RefCell<Vec<KeptInvocation>>, mode: Mode) {
        let Some(edit) = stack.borrow_mut().pop() else { return };
        self.mode.set(mode);
        edit.invoke().expect("a target lives as long as its edits");
        self.mode.set(Mode::Editing);
    }
}
