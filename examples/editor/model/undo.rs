//! Undo by invocations: an edit sends its own inverse to a proxy, which keeps it for later.

use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
pub struct History {
    base: Object,
    undos: Ivar<Vec<KeptInvocation>>,
    redos: Ivar<Vec<KeptInvocation>>,
    mode: Ivar<Mode>,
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
    /// A stand-in for `target`. What is sent to it now is sent to `target` on undo.
    pub fn on_undo(&self, target: &Object) -> Id<Object> {
        let (history, target) = (self.to_id(), target.to_weak());
        Id::upcast(Id::new(Recorder { base: Proxy::new(), history, target }))
    }

    pub fn record(&self, inverse: KeptInvocation) {
        let stack = match self.mode.get() {
            Mode::Editing => {
                self.redos.take();
                &self.undos
            }
            Mode::Undoing => &self.redos,
            Mode::Redoing => &self.undos,
        };
        stack.update(|stack| stack.push(inverse));
    }

    pub fn undo(&self) {
        self.replay(self.undos.update(Vec::pop), Mode::Undoing);
    }

    pub fn redo(&self) {
        self.replay(self.redos.update(Vec::pop), Mode::Redoing);
    }
}

impl History {
    fn replay(&self, edit: Option<KeptInvocation>, mode: Mode) {
        let Some(edit) = edit else { return };
        self.mode.set(mode);
        edit.invoke().expect("a recorded edit is a message that its target takes");
        self.mode.set(Mode::Editing);
    }
}

#[objc_class]
struct Recorder {
    base: Proxy,
    history: Id<History>,
    /// Weak, since the target may own the history.
    target: Weak<Object>,
}

impl Forward for Recorder {
    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        let inverse = invocation.keep().expect("an edit's arguments can be kept");
        self.history.record(inverse.with_target(self.target.clone()));
    }
}
