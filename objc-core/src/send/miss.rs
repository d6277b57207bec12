//! What happens when a class has no method for a message: resolution, then forwarding.
//!
//! Each stage is an ordinary message to the receiver or its class, sent with no lock held.

use std::cell::Cell;

use super::error::{Cause, SendError};
use super::fast::Target;
use super::watched::own_key;
use crate::class::Class;
use crate::class::isa::{Isa, Mode};
use crate::limits::MAX_HOPS;
use crate::object::header::Object;
use crate::object::id::Id;
use crate::types::selector::Sel;
use crate::types::signature::Key;

thread_local! {
    /// How many resolvers and handlers this thread is inside.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    /// The question that this thread's innermost resolver is answering.
    static RESOLVING: Cell<Option<(Class, Sel)>> = const { Cell::new(None) };
}

/// Set in [`DEPTH`] from when it reaches the limit until it is zero again. Otherwise a cycle that
/// branches would be walked to the limit along every path.
const TRIPPED: usize = 1 << (usize::BITS - 1);

/// One level of [`DEPTH`], which stops a cycle of handlers before the stack does.
pub(super) struct Nested;

impl Nested {
    #[inline]
    pub(super) fn enter() -> Option<Self> {
        let depth = DEPTH.get();
        DEPTH.set(if depth < MAX_HOPS { depth + 1 } else { depth | TRIPPED });
        if depth < MAX_HOPS { Some(Self) } else { None }
    }
}

impl Drop for Nested {
    #[inline]
    fn drop(&mut self) {
        let depth = DEPTH.get() - 1;
        DEPTH.set(if depth == TRIPPED { 0 } else { depth });
    }
}

/// Puts the outer resolver's question back in [`RESOLVING`].
struct Outer(Option<(Class, Sel)>);

impl Drop for Outer {
    #[inline]
    fn drop(&mut self) {
        RESOLVING.set(self.0);
    }
}

impl Isa {
    /// Whether there is a method for `selector`, or the resolver adds one.
    #[inline]
    pub(crate) fn responds_to(&'static self, selector: Sel) -> bool {
        self.responders.first(selector.address()).is_some_and(|known| known.value.is_some())
            || self.responds_after_all(selector)
    }

    #[cold]
    fn responds_after_all(&'static self, selector: Sel) -> bool {
        self.resolve(selector).is_some()
    }

    /// The key of the method for `selector`, after asking the resolver if there is none.
    #[inline(always)]
    pub(crate) fn resolve(&'static self, selector: Sel) -> Option<&'static Key> {
        if let found @ Some(_) = self.responder(selector).value {
            return found;
        }
        if let Some(class) = self.class()
            && !class.has_no_resolver()
        {
            self.ask_resolver(class, selector);
        }
        // Whatever the resolver said: another thread may have won the race to add it.
        self.responder(selector).value
    }

    #[inline(never)]
    fn ask_resolver(&'static self, class: Class, selector: Sel) -> Option<bool> {
        // Initializing may add the method, and then there is nothing to ask.
        class.initialize().ok()?;
        let question = Some((class, selector));
        if RESOLVING.get() == question || self.responder(selector).value.is_some() {
            return None;
        }
        let _nested = (Nested::enter()?, Outer(RESOLVING.replace(question)));
        let target = Target::of(class.instance_side().into());
        if class.is_metaclass() {
            target.resolve_class_method(selector)
        } else {
            target.resolve_instance_method(selector)
        }
    }
}

/// The way of one message from its receiver, through forwarding targets, to whoever takes it.
pub(super) struct Search<'t> {
    first: Target<'t>,
    selector: Sel,
    /// The latest forwarding target.
    reached: Option<Id<Object>>,
    /// `None` for a message that cannot be forwarded.
    hops_left: Option<u32>,
    /// Whether its own interceptions have been tried.
    tried_own: bool,
}

impl<'t> Search<'t> {
    #[inline(always)]
    pub(super) fn new(first: Target<'t>, selector: Sel, is_forwardable: bool) -> Self {
        Self {
            first: first.settled(),
            selector,
            reached: None,
            hops_left: is_forwardable.then_some(MAX_HOPS as u32),
            tried_own: false,
        }
    }

    /// Where the search has got to.
    #[inline]
    pub(super) fn here(&self) -> Target<'_> {
        self.reached.as_deref().map_or(self.first, Target::of)
    }

    #[inline]
    pub(super) fn has_forwarded(&self) -> bool {
        self.reached.is_some()
    }

    /// Goes on until an object has a method or its resolver adds one, and returns the method's key.
    /// `None` leaves the message to the handler of an object that names no other target.
    #[inline(always)]
    pub(super) fn run(&mut self) -> Result<Option<&'static Key>, SendError> {
        match self.method_here() {
            None => self.forward(),
            found => Ok(found),
        }
    }

    #[inline(always)]
    fn method_here(&mut self) -> Option<&'static Key> {
        let here = self.here();
        // An object's own interception answers even where its class has no method.
        if here.isa.mode == Mode::Watched
            && !self.tried_own
            && let own @ Some(_) = own_key(here.receiver, self.selector)
        {
            self.tried_own = true;
            return own;
        }
        here.isa.resolve(self.selector)
    }

    #[inline(always)]
    fn forward(&mut self) -> Result<Option<&'static Key>, SendError> {
        loop {
            let (here, selector) = (self.here(), self.selector);
            here.ready(selector)?;
            let hops_left = match self.hops_left {
                Some(0) => return Err(SendError::new(self.first, selector, Cause::TooManyHops)),
                None => return Err(SendError::new(self.first, selector, Cause::Unforwardable)),
                Some(left) => left - 1,
            };
            // The hook itself may send something that misses.
            let next = Nested::enter()
                .and_then(|_nested| Target::of(here.receiver).forwarding_target(selector));
            let Some(next) = next.filter(|next| !next.is(here.receiver)) else { return Ok(None) };
            Target::of(&next).settled();
            (self.reached, self.hops_left, self.tried_own) = (Some(next), Some(hops_left), false);
            if let found @ Some(_) = self.method_here() {
                return Ok(found);
            }
        }
    }
}
