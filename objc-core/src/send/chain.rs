//! Running a [chain](crate::class::chain), natively where its nodes allow and otherwise by frame.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ptr;

use super::blame;
use super::destination::Destination;
use super::error::{Cause, SendError};
use super::fast::{OnError, by_frame};
use super::frame::{OwnedFrame, deliver};
use crate::class::Class;
use crate::class::cache::Callee;
use crate::class::chain::{Applies, Body, Chain, ChainNode};
use crate::class::own_chains::OwnChain;
use crate::class::patched::PatchName;
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::types::abi::{Arguments, Code, Frame};
use crate::types::selector::Sel;
use crate::types::signature::{Signature, TypedSel};

/// A message that has reached one node of a chain. A closure is entered with the address of this.
///
/// Invariant: each node from here on that applies to `signature` takes that and the receiver, which
/// is on its thread if it is local.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    node: &'a ChainNode,
    /// Where to go on when the list that `node` is in has ended.
    then: Option<&'a ChainNode>,
    receiver: &'a Object,
    selector: Sel,
    signature: &'static Signature,
}

impl<'a> Call<'a> {
    /// A call of a body on its own.
    ///
    /// # Safety
    /// `node` and the nodes behind it take `receiver` and `signature`.
    #[inline(always)]
    pub(super) unsafe fn of_body(
        node: &'a ChainNode,
        receiver: &'a Object,
        selector: Sel,
        signature: &'static Signature,
    ) -> Self {
        Self { node, then: None, receiver, selector, signature }
    }

    /// # Safety
    /// `receiver` is an instance of the class that the chain was made for.
    #[inline(always)]
    pub(super) unsafe fn of_chain(chain: &'a Chain, receiver: &'a Object, sent_as: Sel) -> Self {
        let Chain { first, body, signature, .. } = chain;
        Self { node: first, then: body.as_ref(), receiver, selector: sent_as, signature }
    }

    /// A call of the receiver's `own` interceptions, if it has any, and then of the method that
    /// `in_class` [stands for](in_class). Looking in the class last means that no change to it is
    /// missed meanwhile.
    ///
    /// # Safety
    /// `own` is from the receiver's chain for the method's selector, and the receiver is an instance
    /// of the class. `signature` is the method's.
    #[inline(always)]
    pub(super) unsafe fn of_object(
        own: Option<&'a ChainNode>,
        in_class: &'a ChainNode,
        receiver: &'a Object,
        sent_as: Sel,
        signature: &'static Signature,
    ) -> Self {
        let node = own.unwrap_or(in_class);
        let then = own.and(Some(in_class));
        Self { node, then, receiver, selector: sent_as, signature }
    }

    /// The call that a closure has been entered with, and its captures.
    ///
    /// # Safety
    /// `address` is what a closure whose captures are a `C` got, and that still runs.
    #[inline(always)]
    pub(crate) unsafe fn entered<C>(address: *const ()) -> (&'a Self, &'a C) {
        // SAFETY: a closure gets the address of a call whose node holds that very closure.
        unsafe {
            let call = &*address.cast::<Self>();
            let (Body::Closure(_, captures) | Body::Framed(_, captures)) = &call.node.body else {
                std::hint::unreachable_unchecked()
            };
            (call, &*captures.as_ptr().cast())
        }
    }

    #[inline(always)]
    pub(crate) fn receiver(&self) -> &'a Object {
        self.receiver
    }

    #[inline(always)]
    pub(crate) fn selector(&self) -> Sel {
        self.selector
    }

    #[inline(always)]
    pub(crate) fn signature(&self) -> &'static Signature {
        self.signature
    }

    #[inline(always)]
    fn address(&self) -> *const () {
        ptr::from_ref(self).cast()
    }

    /// The same message at the next node.
    #[inline(always)]
    fn next(&self) -> Option<Self> {
        match self.node.next.as_deref() {
            Some(node) => Some(Self { node, ..*self }),
            None => Some(Self { node: self.then?, then: None, ..*self }),
        }
    }

    /// What `original!` does.
    ///
    /// # Safety
    /// `A` and `R` are the types of the call's signature.
    #[inline(always)]
    #[track_caller]
    pub(crate) unsafe fn invoke_next<E: OnError<R>, A: Arguments, R>(
        &self,
        arguments: A,
    ) -> E::Output {
        match self.next() {
            // SAFETY: the next call has the same signature.
            Some(next) => unsafe { next.invoke::<E, A, R>(arguments) },
            None => {
                drop(arguments);
                E::failure(self.no_original())
            }
        }
    }

    /// As [`invoke_next`](Self::invoke_next), by frame.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    #[inline]
    pub(crate) unsafe fn run_next(&self, frame: Frame<'_>) -> Result<(), SendError> {
        // SAFETY: the frame has the call's signature, and its arguments are consumed either way.
        unsafe {
            match self.next() {
                Some(next) => next.run(frame),
                None => self.end(frame),
            }
        }
    }

    /// As [`run`](Self::run), but natively where the node allows it.
    ///
    /// # Safety
    /// `A` and `R` can be passed as they are for the call's signature.
    #[inline(always)]
    #[track_caller]
    pub(super) unsafe fn invoke<E: OnError<R>, A: Arguments, R>(self, arguments: A) -> E::Output {
        if let Some(code) = self.native_code() {
            if !self.is_at_closure() {
                // SAFETY: the node applies, so its code takes the receiver and these types.
                return unsafe { E::call(arguments, code, whole(self.receiver).cast()) };
            }
            // A copy, so that nothing needs the call in memory before this.
            let call = self;
            // SAFETY: the node applies, and its closure gets the address of a call at that node.
            return unsafe { E::call(arguments, code, call.address()) };
        }
        std::hint::cold_path();
        let call = self;
        if let Applies::InPatch(patch) = call.node.applies
            && let Some(code) = call.node_code()
        {
            // SAFETY: a patch's node always applies, and this is its code. The types are the call's.
            return E::success(unsafe { call.call_in_patch(patch, code, arguments.repack()) });
        }
        // SAFETY: the frame has the call's types, and `run` leaves a result in it if it succeeds.
        unsafe { by_frame::<E, A, R>(arguments.repack(), |frame| call.run(frame)) }
    }

    #[inline(always)]
    fn is_at_closure(&self) -> bool {
        matches!(self.node.body, Body::Closure(..))
    }

    /// # Safety
    /// `code` is this node's, which applies. `A` and `R` can be passed as they are for the call's
    /// signature.
    #[inline(never)]
    unsafe fn call_in_patch<A: Arguments, R>(
        &self,
        patch: PatchName,
        code: Code,
        arguments: A,
    ) -> R {
        let first = if self.is_at_closure() { self.address() } else { whole(self.receiver).cast() };
        // SAFETY: the code takes these types, after the receiver or the address of a call at its node.
        blame::in_patch(patch, || unsafe { arguments.call(code, first) })
    }

    /// The code of this node, if it is known to apply and can be called natively.
    #[inline(always)]
    fn native_code(&self) -> Option<Code> {
        if self.node.applies.surely_to(self.signature) { self.node_code() } else { None }
    }

    /// The code of this node, if it can be called natively.
    #[inline(always)]
    fn node_code(&self) -> Option<Code> {
        match self.node.body {
            Body::Native(code) | Body::Closure(code, _) => Some(code),
            Body::LookUp(class, message) => {
                class.table().codes.first(class.table().code_key(message))
            }
            Body::Framed(..) => None,
        }
    }

    /// Runs the first node from here on that applies, and leaves its result in `frame`.
    ///
    /// # Safety
    /// `frame` has the call's signature. Its arguments are consumed whatever happens.
    #[inline(never)]
    pub(super) unsafe fn run(&self, frame: Frame<'_>) -> Result<(), SendError> {
        // The caller has just written the call, so copying it at once would stall the processor.
        let mut call = self;
        let mut later;
        while !call.node.applies.to(call.signature) {
            let Some(next) = call.next() else {
                // SAFETY: the frame's arguments have not been used.
                return unsafe { call.end(frame) };
            };
            later = next;
            call = &later;
        }
        // SAFETY: the node applies, and the frame has the call's signature.
        let run = || unsafe { call.run_node(frame) };
        match call.node.applies {
            Applies::InPatch(patch) => blame::in_patch(patch, run).map_err(|it| it.in_patch(patch)),
            _ => run(),
        }
    }

    /// # Safety
    /// As for [`run`](Self::run), and the node applies.
    #[inline(always)]
    unsafe fn run_node(&self, frame: Frame<'_>) -> Result<(), SendError> {
        let Self { receiver, signature, .. } = *self;
        // SAFETY: the node applies, so it takes the receiver and the frame. For a look-up node, that
        // means that the receiver is an instance of its class.
        unsafe {
            match self.node.body {
                Body::Native(code) => frame.apply(signature, code, whole(receiver).cast()),
                Body::Closure(code, _) => frame.apply(signature, code, self.address()),
                Body::Framed(enter, _) => {
                    let failed = |error| SendError::of_body(receiver, self.selector, error);
                    return enter(self.address(), frame).map_err(failed);
                }
                Body::LookUp(class, message) => {
                    match class.table().codes.get(class.table().code_key(message)) {
                        Some(code) => frame.apply(signature, code, whole(receiver).cast()),
                        None => {
                            let destination = Destination::starting_at(receiver, class.table());
                            return deliver(destination, message, Some(self.selector), frame);
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Fails a message that has run out of nodes.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    #[cold]
    unsafe fn end(&self, frame: Frame<'_>) -> Result<(), SendError> {
        // SAFETY: the frame has this signature, and nothing else owns its arguments.
        drop(unsafe { OwnedFrame::new(self.signature, frame) });
        Err(self.no_original())
    }

    #[cold]
    fn no_original(&self) -> SendError {
        SendError::new(Destination::of(self.receiver), self.selector, Cause::NoOriginal)
    }
}

/// The node that ends an object's own chain. It owns nothing, and so need not be dropped.
#[inline(always)]
pub(super) fn in_class(class: Class, method: &'static TypedSel) -> ManuallyDrop<ChainNode> {
    ManuallyDrop::new(ChainNode::new(Body::LookUp(class, method)))
}

/// What a callee was found for.
pub(super) struct Sent {
    pub(super) typed: &'static TypedSel,
    pub(super) selector: Sel,
    /// What closures see as the selector. It differs where an exchange has moved an inherited method.
    pub(super) sent_as: Sel,
}

impl Callee {
    /// Leaves the result in `frame`.
    ///
    /// # Safety
    /// The callee was found at `here` for `sent`, whose signature `frame` has. The frame's arguments
    /// are consumed whatever happens.
    #[inline(always)]
    pub(super) unsafe fn call(
        self,
        here: Destination<'_>,
        sent: &Sent,
        frame: Frame<'_>,
    ) -> Result<(), SendError> {
        // SAFETY: what was found takes the receiver and the frame.
        unsafe {
            if let Self::Code(code) = self {
                frame.apply(sent.typed.signature, code, whole(here.receiver()).cast());
                return Ok(());
            }
            self.call_chain(here, sent, frame)
        }
    }

    /// # Safety
    /// As for [`call`](Self::call).
    #[inline(never)]
    unsafe fn call_chain(
        self,
        here: Destination<'_>,
        sent: &Sent,
        frame: Frame<'_>,
    ) -> Result<(), SendError> {
        let &Sent { typed, selector, sent_as } = sent;
        let receiver = here.receiver();
        // Letting go of a chain may drop captures. If they panic, the result must be dropped too.
        let mut result;
        let run = |call: Call<'_>| {
            // SAFETY: the call takes the frame, and leaves a result there if it succeeds.
            unsafe { call.run(frame).map(|()| OwnedFrame::after_call(typed.signature, frame)) }
        };
        // SAFETY: a chain that was found for the receiver's table, or on the receiver itself, takes
        // the receiver and the frame.
        unsafe {
            match self {
                Self::Chain(chain) => result = run(Call::of_chain(&chain, receiver, sent_as))?,
                Self::CachedChain(entry) if let Some(chain) = entry.chain.read() => {
                    result = run(Call::of_chain(&chain, receiver, sent_as))?;
                }
                Self::PerObject(method) if let Some(class) = here.table().class() => {
                    let own =
                        OwnChain::find(receiver, selector).and_then(|chain| chain.first.read());
                    let in_class = in_class(class, method);
                    result = run(Call::of_object(
                        own.as_deref(),
                        &in_class,
                        receiver,
                        sent_as,
                        method.signature,
                    ))?;
                }
                // Another thread has changed the method since it was found.
                _ => return deliver(here, typed, Some(sent_as), frame),
            }
        }
        result.release();
        Ok(())
    }
}
