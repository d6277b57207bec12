//! Running a message through interceptions and closures.
//!
//! A [`Chain`] is a snapshot of one slot. A call holds it from start to end, so it finishes with the
//! closures that it began with, whatever is removed meanwhile.
//!
//! Invariant: everything that a [`Call`] can reach takes its receiver and its signature.
#![allow(unsafe_code)]

use std::ptr;
use std::thread::{self, ThreadId};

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
use crate::sync::hazard::{Pin, Protected};
use crate::sync::list::List;
use crate::types::abi::{Arguments, Frame};
use crate::types::selector::Sel;
use crate::types::signature::{Key, Signature};

/// An object's own interceptions by selector, oldest first. Written under the runtime lock.
pub(crate) static OWN_INTERCEPTORS: AttachmentKey<List<(Sel, Protected<Vec<Interceptor>>)>> =
    AttachmentKey::new();

#[inline]
fn own_interceptors<'o, 'p>(
    object: &'o Object,
    selector: Sel,
    pin: &'p mut Pin<'o, Vec<Interceptor>>,
) -> Option<&'p [Interceptor]> {
    let (_, own) = object.attachment(&OWN_INTERCEPTORS)?.iter().find(|it| it.0 == selector)?;
    own.read(pin).map(Vec::as_slice)
}

/// The key of the newest interception that `object` has of its own for `selector`.
pub(super) fn own_key(object: &Object, selector: Sel) -> Option<&'static Key> {
    Some(selector.key(own_interceptors(object, selector, &mut Pin::new())?.last()?.imp.signature))
}

/// A body that is called by frame.
pub(crate) trait Closure: Send + Sync {
    /// # Safety
    /// The receiver and `frame` suit the [`Imp`] that holds this closure.
    unsafe fn call(&self, call: &Call<'_>, frame: Frame<'_>);
}

pub(crate) struct Chain {
    selector: Sel,
    signature: &'static Signature,
    /// `None` for the receiver's own.
    interceptors: Option<Box<[Interceptor]>>,
    /// `None` where a root has interceptions and no body.
    body: Option<Imp>,
}

impl Chain {
    pub(super) fn new(owner: Class, selector: Sel, slot: &Slot) -> Self {
        let signature = slot.key.signature;
        let body = slot.body.clone().or_else(|| Imp::inherited(owner, selector, signature));
        Self { selector, signature, interceptors: Some(slot.interceptors[..].into()), body }
    }

    /// The receiver's own interceptions, then a send as to any instance of `class`. Looking at the
    /// class last means that a change to it is not missed by way of a change to the object.
    pub(super) fn watching(class: Class, selector: Sel, signature: &'static Signature) -> Self {
        let body = Some(Imp::leading_to(class, selector, signature, class));
        Self { selector, signature, interceptors: None, body }
    }

    /// # Safety
    /// `receiver` is an instance of the class that the chain was made for, and `frame` has its
    /// signature.
    #[inline(always)]
    pub(super) unsafe fn run(
        &self,
        receiver: &Object,
        sent: Option<Sel>,
        frame: Frame<'_>,
    ) -> Result<(), SendError> {
        let mut pin = Pin::new();
        let interceptors = (self.interceptors.as_deref())
            .or_else(|| own_interceptors(receiver, self.selector, &mut pin));
        let sending = Sending {
            receiver,
            selector: sent.unwrap_or(self.selector),
            signature: self.signature,
        };
        let call = Call {
            sending: &sending,
            interceptors: interceptors.unwrap_or_default(),
            body: self.body.as_ref(),
        };
        // SAFETY: a slot's contents suit its class and signature, and `proceed` checks the rest.
        unsafe { call.proceed(frame) }
    }
}

impl Imp {
    /// Runs this body alone.
    ///
    /// # Safety
    /// `receiver` meets its needs, and `frame` has its signature.
    pub(super) unsafe fn run(
        &self,
        receiver: &Object,
        selector: Sel,
        frame: Frame<'_>,
    ) -> Result<(), SendError> {
        let sending = Sending { receiver, selector, signature: self.signature };
        // SAFETY: as the caller promised.
        unsafe { Call { sending: &sending, interceptors: &[], body: Some(self) }.proceed(frame) }
    }
}

/// What was sent to whom.
struct Sending<'a> {
    receiver: &'a Object,
    selector: Sel,
    signature: &'static Signature,
}

impl Interceptor {
    /// An object's own may have been made for a method that has other types by now.
    #[inline(always)]
    fn applies(&self, signature: &Signature) -> bool {
        fn is_current(thread: ThreadId) -> bool {
            thread_local!(static CURRENT: ThreadId = thread::current().id());
            CURRENT.with(|&current| current == thread)
        }
        self.thread.is_none_or(is_current)
            && (ptr::eq(self.imp.signature, signature) || self.has(signature))
    }

    #[inline(never)]
    fn has(&self, signature: &Signature) -> bool {
        self.imp.signature == signature
    }
}

/// A message on its way through a chain, and what is left of the chain.
pub struct Call<'a> {
    sending: &'a Sending<'a>,
    /// The next in line is last.
    interceptors: &'a [Interceptor],
    body: Option<&'a Imp>,
}

impl<'a> Call<'a> {
    /// The selector that was sent.
    #[inline]
    pub fn selector(&self) -> Sel {
        self.sending.selector
    }

    #[inline]
    pub(crate) fn receiver(&self) -> &'a Object {
        self.sending.receiver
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
    #[inline(always)]
    pub(crate) unsafe fn proceed(&self, frame: Frame<'_>) -> Result<(), SendError> {
        let sending = self.sending;
        let next = self.interceptors.iter().rposition(|it| it.applies(sending.signature));
        let (imp, body) = match (next, self.body) {
            (Some(next), body) => (&self.interceptors[next].imp, body),
            (None, Some(imp @ Imp { body: Body::Closure(_, Original::Bound(original)), .. })) => {
                (imp, original.0.as_deref())
            }
            (None, Some(imp)) => (imp, None),
            // SAFETY: as the caller promised.
            (None, None) => return Err(unsafe { self.run_out(frame) }),
        };
        // SAFETY: the module's invariant, and the caller's promise about `frame`. An inherited
        // body needs its receiver to be a kind of `class`.
        unsafe {
            match &imp.body {
                Body::Native(code) => {
                    (imp.signature.apply)(*code, whole(sending.receiver).cast(), frame)
                }
                Body::Closure(closure, _) => {
                    let interceptors = &self.interceptors[..next.unwrap_or(0)];
                    closure.call(&Call { sending, interceptors, body }, frame);
                }
                &Body::Inherited { class, key } => return self.inherit(class, key, frame),
            }
        }
        Ok(())
    }

    /// # Safety
    /// The receiver is a kind of `class`, and `frame` has the key's signature.
    #[inline(never)]
    unsafe fn inherit(
        &self,
        class: Class,
        key: &'static Key,
        frame: Frame<'_>,
    ) -> Result<(), SendError> {
        // SAFETY: as the caller promised.
        unsafe {
            deliver(
                Target::starting_at(self.receiver(), class.isa()),
                key,
                Some(self.selector()),
                frame,
            )
        }
    }

    /// Drops the arguments, which nothing is left to take.
    ///
    /// # Safety
    /// As for [`proceed`](Self::proceed).
    #[cold]
    unsafe fn run_out(&self, frame: Frame<'_>) -> SendError {
        // SAFETY: as the caller promised.
        unsafe { ArgumentList::new().adopt(self.sending.signature, frame) };
        SendError::new(Target::of(self.receiver()), self.selector(), Cause::NoOriginal)
    }
}
