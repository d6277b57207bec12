//! What the threads share.

use std::array;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use objc_core::prelude::*;

/// Held by every object and closure, so that the count shows whether any is left.
pub type Token = Arc<()>;

/// Whatever is installed, `echo:` and `repeat:` give back their argument.
#[objc_class]
pub struct Cell {
    base: Object,
    #[property]
    pub level: Ivar<u64>,
    #[property]
    pub partner: Ivar<Option<Id<Object>>>,
    pub deallocating: AtomicBool,
    _token: Token,
}

#[objc_methods]
impl Cell {
    #[dealloc]
    fn note_the_end(&self) {
        assert!(!self.deallocating.swap(true, Relaxed), "deallocated twice");
        assert_eq!(self.echo("last".into()), "last");
    }

    pub fn echo(&self, text: String) -> String {
        text
    }

    pub fn repeat(&self, text: String) -> String {
        text
    }
}

impl Resolve for Cell {
    fn resolve_instance_method(class: Class, selector: Sel) -> bool {
        let body = || imp!(|cell: &Cell, text: String| -> String { cell.echo(text) });
        selector == sel!(lazy:) && class.add_method(selector, body()).is_ok()
    }
}

impl Forward for Cell {
    /// Reached when `lazy:` is removed between being resolved and being looked up.
    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        invocation.set_selector(sel!(echo:));
        invocation.forward_to(self);
    }
}

/// Forwards `echo:` by target, and the rest by invocation.
#[objc_class]
pub struct Relay {
    pub base: Proxy,
    pub cell: Id<Cell>,
}

impl Forward for Relay {
    fn forwarding_target(&self, selector: Sel) -> Option<Id<Object>> {
        (selector == sel!(echo:)).then(|| Id::upcast(self.cell.clone()))
    }

    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        invocation.forward_to(&self.cell);
    }
}

pub struct World {
    /// Each is a subclass of the one before.
    pub classes: [Class; 3],
    pub cells: [Ivar<Option<Id<Cell>>>; 4],
    pub weak: [Ivar<Weak<Cell>>; 4],
    pub token: Token,
}

impl World {
    pub fn new(round: u64) -> Self {
        let mut superclass = Class::of::<Cell>();
        let classes = array::from_fn(|depth| {
            let name = format!("Cell{round}_{depth}");
            superclass = ClassBuilder::new(&name, superclass).unwrap().register().unwrap();
            superclass
        });
        Self {
            classes,
            cells: Default::default(),
            weak: Default::default(),
            token: Token::default(),
        }
    }

    pub fn new_cell(&self, class: Class) -> Id<Cell> {
        let cell = Cell {
            base: Object::new(),
            level: Ivar::default(),
            partner: Ivar::default(),
            deallocating: AtomicBool::new(false),
            _token: self.token.clone(),
        };
        class.instantiate_with(cell).unwrap()
    }

    /// Lets go of everything, and returns how many tokens are still held.
    pub fn finish(self) -> usize {
        drop(self.cells);
        for class in self.classes {
            for method in class.methods() {
                class.remove_method(method.selector()).unwrap();
            }
        }
        Arc::strong_count(&self.token) - 1
    }
}
