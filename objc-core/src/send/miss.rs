//! What happens when a class has no method for a message: resolution, then forwarding.
//!
//! Each stage is an ordinary message to the receiver or its class, sent with no lock held.
#![allow(unsafe_code)]

use std::cell::Cell;

use super::adapt;
use super::argument::Argument;
use super::deliver::Request;
use super::error::{Cause, SendError};
use super::fast::Target;
use super::invocation::Invocation;
use crate::class::Class;
use crate::class::isa::{Isa, Responder};
use crate::limits::MAX_HOPS;
use crate::object::header::Object;
use crate::object::id::Id;
use crate::types::selector::Sel;
use crate::types::signature::Key;
use crate::types::ty::Type;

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
struct Nested;

impl Nested {
    #[inline]
    fn enter() -> Option<Self> {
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
        matches!(self.responders.first(selector.address()), Some(Responder::Method { .. }))
            || self.responds_after_all(selector)
    }

    #[cold]
    fn responds_after_all(&'static self, selector: Sel) -> bool {
        self.resolve(selector).is_some()
    }

    /// The key of the method for `selector`, after asking the resolver if there is none.
    #[inline]
    pub(crate) fn resolve(&'static self, selector: Sel) -> Option<&'static Key> {
        self.responder(selector).key().or_else(|| {
            self.ask_resolver(selector);
            // Whatever the resolver said: another thread may have won the race to add it.
            self.responder(selector).key()
        })
    }

    fn ask_resolver(&'static self, selector: Sel) -> Option<bool> {
        let class = self.class()?;
        // Initializing may add the method, and then there is nothing to ask.
        class.initialize().ok()?;
        let question = Some((class, selector));
        if RESOLVING.get() == question || self.responder(selector).key().is_some() {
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

#[inline]
pub(super) fn forwarding_target(receiver: &Object, selector: Sel) -> Option<Id<Object>> {
    // The hook itself may send something that misses.
    let _nested = Nested::enter()?;
    Target::of(receiver).forwarding_target(selector)
}

/// Hands the request, whose result may not borrow, to the receiver's handler.
pub(super) fn forward_invocation(
    target: Target<'_>,
    request: &mut Request<'_, '_, '_>,
) -> Result<(), SendError> {
    let Request { selector, wanted, key, .. } = *request;
    let fail = |cause| SendError::new(target, selector, cause);
    let _nested = Nested::enter().ok_or_else(|| fail(Cause::TooManyHops))?;

    // With the wanted type, nothing that follows can free or reuse the room.
    request.result.make_room(wanted.unwrap_or(Type::of::<()>()));
    // The handler's result goes straight to the sender's room, which is left alone meanwhile.
    let room = request.result.as_mut_ptr();
    // SAFETY: as above, and the invocation does not outlive this call.
    let room = unsafe { Argument::vacant_at(request.result.ty(), room) };
    let mut invocation = Invocation::forwarded(target.receiver, selector, room, wanted, key);
    // SAFETY: the invocation does not outlive this call, and until its handler returns the arguments
    // are left alone.
    unsafe { invocation.arguments.take_over(request.arguments) };
    Target::of(target.receiver).forward_invocation(&mut invocation);

    for (ours, theirs) in request.arguments.iter_mut().zip(&mut invocation.arguments.0) {
        ours.take_back(theirs);
    }
    let found = &mut invocation.result;
    match (invocation.error.take(), wanted) {
        (Some(error), _) => return Err(error),
        (None, Some(wanted)) if !found.is_live() && !wanted.is::<()>() => {
            return Err(fail(Cause::NoResult { wanted }));
        }
        (None, _) if !found.is_live() => request.result.put(()),
        (None, Some(wanted)) if wanted != found.ty() => {
            // SAFETY: an invocation's result does not borrow.
            unsafe { adapt::convert(found, wanted, request.result) }.map_err(fail)?
        }
        // SAFETY: as above, and it is live and the request's is vacant.
        (None, _) => unsafe { request.result.fill_from(found) },
    }
    Ok(())
}
