//! What a `#[wraps]` method of a category is at run time: an interception that is compiled twice.
//!
//! - The *chained* form is a closure, whose `original!` goes to the next node of whatever chain it is in.
//! - The *plain* form is plain code, whose `original!` calls the code in the wrapper's [`NextCode`].
//!
//! That cell is written once, and the plain form is used only while the code in it is what comes next.
//! So a call that has entered the plain form goes on as the method was when the call began, just as
//! one in a chain does, whatever changes meanwhile.

use super::Class;
use super::chain::{Body, ChainNode};
use super::descriptor::{BlockParts, Category, Hook};
use super::imp::{Imp, Needs, Origin};
use super::patched::Effect;
use super::runtime;
use crate::sync::table::AtomicWord;
use crate::types::abi::Code;
use crate::types::selector::Sel;
use crate::types::signature::Signature;
use crate::types::source::Source;

/// One `#[wraps]`. Both forms have `signature`, and take the receivers of its category's class.
pub struct Wrapper {
    pub(crate) selector: &'static str,
    pub(crate) is_class_method: bool,
    pub(crate) signature: &'static Signature,
    pub(crate) chained: Body,
    pub(crate) plain: PlainForm,
}

#[derive(Clone, Copy)]
pub(crate) struct PlainForm {
    pub(crate) code: Code,
    pub(crate) next: &'static NextCode,
}

/// What the plain form of one wrapper calls. The code has the wrapper's signature, and takes its
/// receivers.
pub struct NextCode(pub(crate) AtomicWord<Code>);

impl NextCode {
    /// An empty cell.
    #[expect(clippy::new_without_default, reason = "a cell is of use only in a static")]
    pub const fn new() -> Self {
        Self(AtomicWord::new())
    }
}

impl PlainForm {
    /// A node for the wrapper and `rest` together, if the plain form can stand in front of that. The
    /// runtime lock is held.
    pub(super) fn in_front_of(self, rest: &ChainNode) -> Option<ChainNode> {
        let next = rest.plain_code()?;
        if self.next.0.get().is_none() {
            self.next.0.set(Some(next));
        }
        (self.next.0.get() == Some(next)).then(|| ChainNode::new(Body::Native(self.code)))
    }
}

/// A wrapper, as a change to one method.
pub(crate) struct Wrapping {
    /// The class or its metaclass.
    pub(crate) side: Class,
    pub(crate) selector: Sel,
    pub(crate) signature: &'static Signature,
    pub(crate) effect: Effect,
    pub(crate) source: Source,
}

impl BlockParts {
    /// The wrappers of this block, which is on `class`.
    pub(crate) fn wrappings(&self, class: Class) -> impl Iterator<Item = Wrapping> {
        let origin = self.category.map_or(Origin::Class, Origin::Category);
        self.hooks.iter().filter_map(move |&(hook, source)| {
            let Hook::Wrap(describe) = hook else { return None };
            let Wrapper { selector, is_class_method, signature, chained, plain } = describe();
            let side = if is_class_method { class.metaclass() } else { class };
            let imp = Imp { origin, ..Imp::new(signature, Needs::KindOf(side), chained) };
            let (selector, effect) = (Sel::intern(selector), Effect::Wrap(imp, plain));
            Some(Wrapping { side, selector, signature, effect, source })
        })
    }
}

impl Class {
    /// The categories that wrap `selector` on this very class, in the order in which they run.
    pub fn wrappers(self, selector: Sel) -> Vec<&'static Category> {
        let runtime = runtime::lock();
        let layers = runtime[self].methods.get(&selector).map_or(&[][..], |entry| entry.layers());
        let categories = layers.iter().rev().filter_map(|layer| match &layer.effect {
            Effect::Wrap(Imp { origin: Origin::Category(category), .. }, _) => Some(*category),
            _ => None,
        });
        categories.collect()
    }
}
