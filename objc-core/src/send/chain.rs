//! Running a message through interceptions and closures.
//!
//! A [`Chain`] is a snapshot of one slot. A call holds it from start to end, so it finishes with the
//! closures that it began with, whatever is removed meanwhile.
//!
//! Invariant: everything that a [`Call`] can reach takes its receiver and its signature.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::thread;

use super::argument::ArgumentList;
use super::deliver::deliver;
use super::error::{Cause, SendError};
use super::fast::Target;
use crate::class::Class;
use crate::class::imp::{Body, Imp, Original};
use crate::class::methods::{Interceptor, Slot};
use crate::object::attachment::AttachmentKey;
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::sync::hazard::Protected;
use crate::types::abi::{Arguments, Frame};
use crate::types::selector::Sel;
use crate::types::signature::Signature;

/// An object's own interceptions, oldest first. Written under the runtime lock.
pub(crate) static OWN_INTERCEPTORS: AttachmentKey<Protected<Vec<(Sel, Interceptor)>>> =
    AttachmentKey::new();

/// A body that is called by frame.
pub(crate) trait Closure: Send + Sync {
    /// # Safety
    /// The receiver and `frame` suit the [`Imp`] that holds this closure.
    unsafe fn call(&self, call: &Call<'_>, frame: Frame<'_>);
}

pub(crate) struct Chain {
    selector: Sel,
    signature: &'static Signature,
    /// Whether the receiver may have interceptions of its own.
    watched: bool,
    interceptors: Box<[Interceptor]>,
    /// `None` where a root has interceptions and no body.
    body: Option<Imp>,
}

impl Chain {
    pub(super) fn new(owner: Class, selector: Sel, slot: &Slot, watched: bool) -> Self {
        let signature = slot.key.signature;
        let body = slot.body.clone().or_else(|| Imp::inherited(owner, selector, signature));
        Self { selector, signature, watched, interceptors: slot.interceptors[..].into(), body }
    }

    /// # Safety
    /// `receiver` is an instance of the class that the chain was made for, and `frame` has its
    /// signature.
    #[inline]
    pub(super) unsafe fn run(
        &self,
        receiver: &Object,
        sent: Option<Sel>,
        frame: Frame<'_>,
    ) -> Result<(), SendError> {
        let own = self.watched.then(|| receiver.attachment(&OWN_INTERCEPTORS)).flatten();
        let own = own.and_then(Protected::pin);
        let call = Call {
            receiver,
            selector: sent.unwrap_or(self.selector),
            slot: self.selector,
            signature: self.signature,
            own: own.as_deref().map_or(&[], |own| own),
            interceptors: &self.interceptors,
            body: self.body.as_ref(),
        };
        // SAFETY: a slot's contents suit its class and signature, and `proceed` checks the rest.
        unsafe { call.proceed(frame) }
    }
}

/// A message on its way through a chain: what is left of the chain, and what was sent to whom.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    receiver: &'a Object,
    /// The one that was sent, which differs from `slot` after an exchange.
    selector: Sel,
    slot: Sel,
    signature: &'static Signature,
    own: &'a [(Sel, Interceptor)],
    interceptors: &'a [Interceptor],
    body: Option<&'a Imp>,
}

impl<'a> Call<'a> {
    /// A call of `imp` alone.
    pub(super) fn of(imp: &'a Imp, receiver: &'a Object, selector: Sel) -> Self {
        let signature = imp.signature;
        Self {
            receiver,
            selector,
            slot: selector,
            signature,
            own: &[],
            interceptors: &[],
            body: Some(imp),
        }
    }

    /// The selector that was sent.
    #[inline]
    pub fn selector(&self) -> Sel {
        self.selector
    }

    #[inline]
    pub(crate) fn receiver(&self) -> &'a Object {
        self.receiver
    }

    /// What `original!` does.
    ///
    /// # Safety
    /// `A` and `R` are the types of the running closure's signature.
    #[inline]
    #[track_caller]
    pub unsafe fn original<A: Arguments, R>(&self, arguments: A) -> R {
        // SAFETY: as the caller promised.
        match unsafe { Frame::scope(arguments, |frame| self.proceed(frame)) } {
            Ok(result) => result,
            Err(error) => error.raise(),
        }
    }

    /// Runs the next in line.
    ///
    /// # Safety
    /// `frame` has this call's signature.
    #[inline]
    pub(crate) unsafe fn proceed(&self, frame: Frame<'_>) -> Result<(), SendError> {
        let mut rest = *self;
        let imp = match (rest.next_interceptor(), rest.body) {
            (Some(interceptor), _) => interceptor,
            (None, Some(body)) => {
                rest.body = match &body.body {
                    Body::Closure(_, Original::Bound(original)) => Some(Arc::as_ref(original)),
                    _ => None,
                };
                body
            }
            (None, None) => {
                // SAFETY: the arguments are ours, and this is the last use of them.
                unsafe { ArgumentList::new().adopt(self.signature, frame) };
                return Err(SendError::new(
                    Target::of(self.receiver),
                    self.selector,
                    Cause::NoOriginal,
                ));
            }
        };
        // SAFETY: the module's invariant, and the caller's promise about `frame`. An inherited
        // body needs its receiver to be a kind of `class`, which makes the target valid.
        unsafe {
            match &imp.body {
                Body::Native(code) => {
                    (imp.signature.apply)(*code, whole(self.receiver).cast(), frame)
                }
                Body::Closure(closure, _) => closure.call(&rest, frame),
                Body::Inherited { class, selector } => {
                    let target = Target::starting_at(self.receiver, class.isa());
                    return deliver(
                        target,
                        selector.key(imp.signature),
                        Some(self.selector),
                        frame,
                    );
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn next_interceptor(&mut self) -> Option<&'a Imp> {
        while let Some((selector, own)) = self.own.split_off_last() {
            // The method may have been removed, and added with another signature, since.
            if *selector == self.slot && own.imp.signature == self.signature {
                return Some(&own.imp);
            }
        }
        while let Some(interceptor) = self.interceptors.split_off_last() {
            if interceptor.thread.is_none_or(|thread| thread == thread::current().id()) {
                return Some(&interceptor.imp);
            }
        }
        None
    }
}
