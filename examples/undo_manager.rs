//! An undo manager that records messages through a proxy, and sends them later to undo and redo.

use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct UndoManager {
    base: Object,
    undos: Ivar<Vec<KeptInvocation>>,
    redos: Ivar<Vec<KeptInvocation>>,
    /// Set while undoing or redoing, to the stack that takes the inverse.
    replaying: Ivar<Option<Stack>>,
}

#[derive(Clone, Copy)]
enum Stack {
    Undos,
    Redos,
}

impl UndoManager {
    /// A stand-in for `target`. What is sent to it is recorded, not run.
    fn prepare(&self, target: &Object) -> Id<Recorder> {
        Id::new(Recorder { base: Proxy::new(), manager: self.to_id(), target: target.to_weak() })
    }

    fn record(&self, inverse: KeptInvocation) {
        let stack = match self.replaying.get() {
            Some(Stack::Undos) => &self.undos,
            Some(Stack::Redos) => &self.redos,
            None => {
                self.redos.take(); // A new edit leaves nothing to redo.
                &self.undos
            }
        };
        stack.update(|stack| stack.push(inverse));
    }

    fn undo(&self) -> Result<(), SendError> {
        self.replay(&self.undos, Stack::Redos)
    }

    fn redo(&self) -> Result<(), SendError> {
        self.replay(&self.redos, Stack::Undos)
    }

    fn replay(&self, from: &Ivar<Vec<KeptInvocation>>, to: Stack) -> Result<(), SendError> {
        let Some(invocation) = from.update(Vec::pop) else { return Ok(()) };
        self.replaying.set(Some(to));
        let outcome = invocation.invoke();
        self.replaying.set(None);
        outcome.map(drop)
    }
}

#[objc_class]
struct Recorder {
    base: Proxy,
    manager: Id<UndoManager>,
    target: Weak<Object>,
}

impl Forward for Recorder {
    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        // Keeping copies borrowed arguments. The target is weak, as it owns the manager.
        let kept = invocation.keep().expect("an undoable method's arguments can be kept");
        self.manager.record(kept.with_target(self.target.clone()));
    }
}

#[objc_class]
#[derive(Default)]
struct Document {
    base: Object,
    title: Ivar<String>,
    history: Id<UndoManager>,
}

#[objc_methods]
impl Document {
    fn rename(&self, title: &str) {
        let old = self.title.replace(title.into());
        msg_send![self.history.prepare(self), rename: old.as_str() => ()];
    }
}

fn main() -> Result<(), SendError> {
    let document = Id::new(Document::default());
    let show = |step| println!("{step}: {}", document.title.get());

    document.rename("Notes");
    document.rename("Draft");
    document.rename("Final");
    show("three edits");
    document.history.undo()?;
    show("undo");
    document.history.undo()?;
    show("undo");
    document.history.redo()?;
    show("redo");
    document.rename("Second draft");
    document.history.redo()?;
    show("an edit, so nothing to redo");
    document.history.undo()?;
    show("undo");
    Ok(())
}
