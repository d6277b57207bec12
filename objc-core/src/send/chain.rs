//! Running a line of [`Link`]s: a method's interceptions and closures, or a fetched body.
//!
//! A [`Chain`] is a snapshot of one slot. A call holds it from start to end, so it finishes with the
//! closures that it began with, whatever is removed meanwhile.
//!
//! Invariant: a [`Call`]'s receiver suits its link.
#![allow(unsafe_code)]

use std::ptr;
use std::thread::{self, ThreadId};

use super::adapt::passes_as_is;
use super::argument::{Argument, Unsent, release};
use super::deliver::deliver;
use super::error::{Cause, SendError};
use super::fast::{OnError, Report, Target, by_frame};
use super::perform::OwnedArguments;
use super::request::Request;
use super::watched;
use crate::class::Class;
use crate::class::imp::Imp;
use crate::class::link::{Body, Link};
use crate::class::methods::{Slot, stack};
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::types::abi::{Arguments, Code, Frame};
use crate::types::selector::Sel;
use crate::types::signature::Signature;

pub(crate) struct Chain {
    selector: Sel,
    first: Link,
    /// Set if the receiver's own interceptions with this signature come first.
    watched: Option<&'static Signature>,
}

impl Chain {
    /// `None` if the slot has nothing to run.
    pub(super) fn new(owner: Class, selector: Sel, slot: &Slot) -> Option<Self> {
        let body =
            slot.body.clone().or_else(|| Imp::inherited(owner, selector, slot.key.signature));
        Some(Self {
            selector,
            first: stack(&slot.interceptors, body.map(|imp| imp.link))?,
            watched: None,
        })
    }

    /// The receiver's own interceptions, then a send as to any instance of `class`.
    pub(super) fn watching(class: Class, selector: Sel, signature: &'static Signature) -> Self {
        Self {
            selector,
            first: watched::last(class, selector, signature),
            watched: Some(signature),
        }
    }

    /// The code and the call of the first link, if that is a closure that can be called natively.
    ///
    /// # Safety
    /// `receiver` is an instance of the class that the chain was made for.
    #[inline(always)]
    pub(super) unsafe fn closure<'a>(&'a self, receiver: &'a Object) -> Option<(Code, Call<'a>)> {
        let link @ &Link { body: Body::Closure(code, _), thread: None, .. } = &self.first else {
            return None;
        };
        Some((code, Call { link, receiver, selector: self.selector }))
    }

    /// # Safety
    /// As for [`closure`](Self::closure), and `frame` has `signature`, which the chain takes.
    #[inline(never)]
    pub(super) unsafe fn run(
        &self,
        receiver: &Object,
        signature: &Signature,
        sent: Option<Sel>,
        frame: Frame<'_>,
    ) -> Result<(), SendError> {
        let selector = sent.unwrap_or(self.selector);
        // SAFETY: a slot's contents suit its class, and an object's own links suit the object.
        unsafe {
            let unsent = Unsent::new(signature, frame);
            if let Some(watched) = self.watched
                && let Some(line) = watched::line(receiver, self.selector, watched)
                && let Some(line) = line.read()
            {
                run(Some(&line.first), receiver, selector, signature, unsent.pass())?;
                release(line, signature, frame);
                return Ok(());
            }
            run(Some(&self.first), receiver, selector, signature, unsent.pass())
        }
    }
}

/// What a closure is entered with: its own link, and what was sent to whom.
pub(crate) struct Call<'a> {
    link: &'a Link,
    pub(crate) receiver: &'a Object,
    pub(crate) selector: Sel,
}

impl<'a> Call<'a> {
    #[inline(always)]
    pub(super) fn address(&self) -> *const () {
        ptr::from_ref(self).cast()
    }

    /// The call that a closure has been entered with, and its captures.
    ///
    /// # Safety
    /// `address` is what a closure whose captures are a `C` got, and that still runs.
    #[inline(always)]
    pub(crate) unsafe fn entered<C>(address: *const ()) -> (&'a Self, &'a C) {
        // SAFETY: a closure gets the address of a call with its own link.
        unsafe {
            let call = &*address.cast::<Self>();
            let (Body::Closure(_, captures) | Body::Framed(_, captures)) = &call.link.body else {
                std::hint::unreachable_unchecked()
            };
            (call, &*ptr::from_ref(&***captures).cast())
        }
    }

    /// Runs the next in line.
    ///
    /// # Safety
    /// `signature` is the running closure's, and has the types `A` and `R`.
    #[inline(always)]
    #[track_caller]
    pub(crate) unsafe fn proceed_with<E: OnError<R>, A: Arguments, R>(
        &self,
        signature: &Signature,
        arguments: A,
    ) -> E::Output {
        // SAFETY: as the caller promised, and the invariant of links.
        unsafe {
            call::<E, A, R>(
                self.link.next.as_deref(),
                self.receiver,
                self.selector,
                signature,
                arguments,
            )
        }
    }

    /// Runs the next in line, by frame.
    ///
    /// # Safety
    /// `signature` is the frame's and the running closure's.
    #[inline]
    pub(crate) unsafe fn proceed(
        &self,
        signature: &Signature,
        frame: Frame<'_>,
    ) -> Result<(), SendError> {
        // SAFETY: as the caller promised, and the invariant of links.
        unsafe { run(self.link.next.as_deref(), self.receiver, self.selector, signature, frame) }
    }
}

impl Imp {
    /// Runs this body on `receiver`, as if `selector` had been sent. The types are checked as in
    /// [`Object::perform`].
    ///
    /// # Errors
    /// If the receiver is not of the class that the body needs, or the types do not match.
    #[doc(alias = "method_invoke")]
    pub fn call<R: 'static>(
        &self,
        receiver: &Object,
        selector: Sel,
        arguments: impl OwnedArguments,
    ) -> Result<R, SendError> {
        let signature = signature_of::<_, R>(&arguments);
        self.check_receiver(receiver, selector)?;
        // SAFETY: the receiver was just checked, and the arguments and the result have the types of
        // `signature`.
        unsafe {
            if passes_as_is(signature, self.signature) {
                return call::<Report, _, R>(
                    Some(&self.link),
                    receiver,
                    selector,
                    self.signature,
                    arguments,
                );
            }
            Frame::scope(arguments, |frame| {
                Request::unpack(selector, signature, frame, |request| {
                    request.call_adapted(Target::of(receiver), self.signature, |frame| {
                        run(Some(&self.link), receiver, selector, self.signature, frame)
                    })
                })
            })
        }
    }

    /// As [`call`](Self::call), with arguments and a result as in [`Object::perform_with`].
    ///
    /// # Errors
    /// As [`call`](Self::call).
    pub fn call_with<'a>(
        &self,
        receiver: &'a Object,
        selector: Sel,
        arguments: &mut [Argument<'_>],
    ) -> Result<Argument<'a>, SendError> {
        self.check_receiver(receiver, selector)?;
        let mut result = Argument::vacant(self.signature.result());
        let mut request = Request::new(selector, arguments, &mut result);
        // SAFETY: the receiver was just checked and lives for `'a`, and the frame has the imp's
        // signature.
        unsafe {
            request.call_adapted(Target::of(receiver), self.signature, |frame| {
                run(Some(&self.link), receiver, selector, self.signature, frame)
            })?;
        }
        Ok(result)
    }

    #[inline]
    fn check_receiver(&self, receiver: &Object, selector: Sel) -> Result<(), SendError> {
        let target = Target::of(receiver);
        let (class, _) = target.ready(selector)?;
        if self.needs.are_met_by(class) {
            Ok(())
        } else {
            Err(SendError::new(target, selector, Cause::WrongReceiver(self.needs)))
        }
    }
}

#[inline(always)]
fn signature_of<A: OwnedArguments, R: 'static>(_: &A) -> &'static Signature {
    Signature::owned::<A, R>()
}

impl Link {
    /// The method that this link amounts to on every thread, if that is known to be native code.
    #[inline(always)]
    fn plain_code(&self) -> Option<Code> {
        match (&self.body, self.thread) {
            (&Body::Native(code), None) => Some(code),
            (Body::Inherited { class, key }, None) => class.isa().codes.first(key.address()),
            _ => None,
        }
    }
}

/// As [`run`], but natively where the link allows it.
///
/// # Safety
/// `receiver` suits the link, which takes `signature`, and that has the types `A` and `R`.
#[inline(always)]
#[track_caller]
unsafe fn call<E: OnError<R>, A: Arguments, R>(
    link: Option<&Link>,
    receiver: &Object,
    selector: Sel,
    signature: &Signature,
    arguments: A,
) -> E::Output {
    // SAFETY: as the caller promised.
    unsafe {
        if let Some(code) = link.and_then(Link::plain_code) {
            return E::success(arguments.call(code, whole(receiver).cast()));
        }
        match link {
            Some(link @ &Link { body: Body::Closure(code, _), thread: None, .. }) => {
                E::success(arguments.call(code, Call { link, receiver, selector }.address()))
            }
            _ => by_frame::<E, A, R>(arguments.repack(), |frame| {
                run(link, receiver, selector, signature, frame)
            }),
        }
    }
}

/// Runs the first link, from `link` on, that is for this thread. Closures see `selector` as sent.
///
/// # Safety
/// `receiver` suits the link, which takes `signature`, and so does `frame`.
#[inline(never)]
unsafe fn run(
    mut link: Option<&Link>,
    receiver: &Object,
    selector: Sel,
    signature: &Signature,
    frame: Frame<'_>,
) -> Result<(), SendError> {
    while let Some(other) = link.filter(|link| !link.thread.is_none_or(is_current)) {
        link = other.next.as_deref();
    }
    // SAFETY: as the caller promised. An inherited body needs its receiver to be a kind of `class`.
    unsafe {
        let Some(link) = link else {
            drop(Unsent::new(signature, frame));
            return Err(SendError::new(Target::of(receiver), selector, Cause::NoOriginal));
        };
        let call = Call { link, receiver, selector };
        match link.body {
            Body::Native(code) => frame.apply(signature, code, whole(receiver).cast()),
            Body::Closure(code, _) => frame.apply(signature, code, call.address()),
            Body::Framed(enter, _) => enter(call.address(), frame),
            Body::Inherited { class, key } => {
                let target = Target::starting_at(receiver, class.isa());
                return deliver(target, key, Some(selector), frame);
            }
        }
    }
    Ok(())
}

fn is_current(thread: ThreadId) -> bool {
    thread_local!(static CURRENT: ThreadId = thread::current().id());
    CURRENT.with(|&current| current == thread)
}
