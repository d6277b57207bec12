//! Running a [chain](crate::class::chain), natively where its nodes allow and otherwise by frame.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ptr;

use super::destination::Destination;
use super::error::{Cause, SendError};
use super::fast::{OnError, by_frame};
use super::frame::{OwnedFrame, deliver};
use crate::class::Class;
use crate::class::cache::Callee;
use crate::class::chain::{Body, Chain, ChainNode};
use crate::class::own_chains::OwnChain;
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::types::abi::{Arguments, Frame};
use crate::types::selector::Sel;
use crate::types::signature::{Signature, TypedSel};

/// A message that has reached one node of a chain. A closure is entered with the address of this.
///
/// Invariant: each node from here on that applies to `signature` takes that and the receiver.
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

    /// Gives `run` a call of the receiver's own interceptions of `selector`, and then of `method` in
    /// `class`. Looking in the class last means that no change to it is missed meanwhile.
    ///
    /// # Safety
    /// `receiver` is an instance of `class`.
    #[inline(always)]
    pub(super) unsafe fn with_own_chain<R>(
        receiver: &Object,
        class: Class,
        method: &'static TypedSel,
        selector: Sel,
        sent_as: Sel,
        run: impl FnOnce(Call<'_>) -> R,
    ) -> R {
        // It owns nothing.
        let in_class = &*ManuallyDrop::new(ChainNode::new(Body::LookUp(class, method)));
        let own = OwnChain::find(receiver, selector).and_then(|chain| chain.first.read());
        let (node, then) = match &own {
            Some(first) => (&**first, Some(in_class)),
            None => (in_class, None),
        };
        let result =
            run(Call { node, then, receiver, selector: sent_as, signature: method.signature });
        // This may drop captures. If they panic, the result is dropped too.
        drop(own);
        result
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
            (call, &*ptr::from_ref(&***captures).cast())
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
        let receiver = whole(self.receiver).cast();
        if self.node.applies.surely_to(self.signature) {
            // SAFETY: the node applies, so its code takes the receiver and these types. So does the
            // code that a class has cached for a look-up node's typed selector.
            unsafe {
                match self.node.body {
                    Body::Native(code) => return E::success(arguments.call(code, receiver)),
                    Body::Closure(code, _) => {
                        // A copy, so that the other cases need no call in memory.
                        let call = self;
                        return E::success(arguments.call(code, call.address()));
                    }
                    Body::LookUp(class, message) => {
                        if let Some(code) = class.isa().codes.first(message.address()) {
                            return E::success(arguments.call(code, receiver));
                        }
                    }
                    Body::Framed(..) => {}
                }
            }
        }
        std::hint::cold_path();
        let call = self;
        // SAFETY: the frame has the call's types, and `run` leaves a result in it if it succeeds.
        unsafe { by_frame::<E, A, R>(arguments.repack(), |frame| call.run(frame)) }
    }

    /// Runs the first node from here on that applies, and leaves its result in `frame`.
    ///
    /// # Safety
    /// `frame` has the call's signature. Its arguments are consumed whatever happens.
    #[inline(never)]
    pub(super) unsafe fn run(&self, frame: Frame<'_>) -> Result<(), SendError> {
        let mut call = *self;
        while !call.node.applies.to(call.signature) {
            match call.next() {
                Some(next) => call = next,
                // SAFETY: the frame's arguments have not been used.
                None => return unsafe { call.end(frame) },
            }
        }
        let Self { receiver, signature, .. } = call;
        // SAFETY: the node applies, so it takes the receiver and the frame. For a look-up node, that
        // means that the receiver is an instance of its class.
        unsafe {
            match call.node.body {
                Body::Native(code) => frame.apply(signature, code, whole(receiver).cast()),
                Body::Closure(code, _) => frame.apply(signature, code, call.address()),
                Body::Framed(enter, _) => enter(call.address(), frame),
                Body::LookUp(class, message) => match class.isa().codes.get(message.address()) {
                    Some(code) => frame.apply(signature, code, whole(receiver).cast()),
                    None => {
                        let destination = Destination::starting_at(receiver, class.isa());
                        return deliver(destination, message, Some(call.selector), frame);
                    }
                },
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

impl Callee {
    /// Calls what was found for `selector`, and leaves the result in `frame`. Closures see `sent_as`.
    ///
    /// # Safety
    /// The callee was found for `signature` at a destination with this receiver, and `frame` has that
    /// signature. Its arguments are consumed whatever happens.
    #[inline(always)]
    pub(super) unsafe fn call(
        self,
        receiver: &Object,
        selector: Sel,
        sent_as: Sel,
        signature: &Signature,
        frame: Frame<'_>,
    ) -> Result<(), SendError> {
        // Letting go of a chain may drop captures. If they panic, the result must be dropped too.
        let run = |call: Call<'_>| {
            // SAFETY: the call takes the frame, and leaves a result there if it succeeds.
            unsafe { call.run(frame).map(|()| OwnedFrame::after_call(signature, frame)) }
        };
        // SAFETY: what was found takes the receiver and the signature.
        let result = unsafe {
            match self {
                Self::Code(code) => {
                    frame.apply(signature, code, whole(receiver).cast());
                    return Ok(());
                }
                Self::Chain(chain) => {
                    let result = run(Call::of_chain(&chain, receiver, sent_as));
                    drop(chain);
                    result
                }
                Self::PerObject(class, method) => {
                    Call::with_own_chain(receiver, class, method, selector, sent_as, run)
                }
            }
        };
        result.map(OwnedFrame::finish)
    }
}
