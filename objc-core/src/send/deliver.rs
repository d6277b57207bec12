//! Every send that has no cached code: by frame, and so compiled once for all signatures.
#![allow(unsafe_code)]

use std::ptr;

use super::argument::{Argument, ArgumentList};
use super::cache::{Callee, ChainPin, Route};
use super::chain::own_key;
use super::error::{Cause, SendError};
use super::fast::Target;
use super::miss;
use super::shortcut::Shortcut;
use crate::class::Class;
use crate::class::isa::Mode;
use crate::limits::MAX_HOPS;
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::object::id::Id;
use crate::sync::gate::Passage;
use crate::types::abi::Frame;
use crate::types::selector::Sel;
use crate::types::signature::Key;
use crate::types::ty::Type;

/// A message whose arguments are known one by one.
pub(super) struct Request<'r, 'a, 't> {
    pub(super) selector: Sel,
    /// What a closure sees as the selector. Differs from `selector` after an exchange.
    pub(super) sent: Sel,
    pub(super) arguments: &'r mut [Argument<'a>],
    /// Vacant until the request succeeds, and then of the wanted type.
    pub(super) result: &'r mut Argument<'t>,
    /// `None` for whatever the method returns.
    pub(super) wanted: Option<&'static Type>,
    pub(super) may_borrow: bool,
    /// Set only while the selector, the arguments' types and any `wanted` are those of this key.
    pub(super) key: Option<&'static Key>,
}

impl Callee<'_> {
    /// # Safety
    /// The callee was found for `key` in an isa that suits `receiver`, and `frame` has the key's
    /// signature.
    #[inline]
    pub(super) unsafe fn call(
        self,
        receiver: &Object,
        key: &Key,
        sent: Option<Sel>,
        frame: Frame<'_>,
    ) -> Result<(), SendError> {
        // SAFETY: as the caller promised.
        unsafe {
            match self {
                Self::Native(code) => (key.signature.apply)(code, whole(receiver).cast(), frame),
                Self::Chain(chain) => return chain.run(receiver, sent, frame),
            }
        }
        Ok(())
    }
}

impl Target<'_> {
    /// The class to look in, once it is ready for messages.
    #[inline]
    pub(super) fn ready(self, selector: Sel) -> Result<(Class, Passage), SendError> {
        let cause = match self.isa.class() {
            None => Cause::Detached,
            Some(_) if self.isa.mode == Mode::Zombie => Cause::Deallocated,
            Some(class) => match class.initialize() {
                Ok(passage) => return Ok((class, passage)),
                Err(error) => Cause::Class(error),
            },
        };
        Err(SendError::new(self, selector, cause))
    }

    /// This target once its class is initialized, which may have given the receiver another isa.
    #[inline]
    fn settled(self) -> Self {
        let is_own = ptr::eq(self.isa, self.receiver.isa());
        match self.isa.class().filter(|class| is_own && !class.is_initialized()) {
            Some(class) if class.initialize().is_ok() => Self::of(self.receiver),
            _ => self,
        }
    }

    /// Has `visit` call the method that takes the signature of `key` as it is, if there is one.
    #[inline]
    pub(super) fn with_callee<R>(
        self,
        key: &'static Key,
        selector: impl FnOnce() -> Sel,
        visit: impl FnOnce(Callee<'_>) -> Result<R, SendError>,
    ) -> Option<Result<R, SendError>> {
        let (mut cached, mut filled) = (ChainPin::new(), ChainPin::new());
        let callee = match self.isa.cached(key, &mut cached) {
            Some(callee) => callee,
            None => {
                let selector = selector();
                match self.ready(selector) {
                    Ok((class, passage)) => {
                        self.isa.fill(class, passage, key, selector, &mut filled)?
                    }
                    Err(error) => return Some(Err(error)),
                }
            }
        };
        Some(visit(callee))
    }

    /// Fills the caches for `key`, so that the next send finds its code or its route.
    #[cold]
    pub(super) fn warm(self, key: &'static Key, selector: Sel) {
        self.with_callee(key, || selector, |_| Ok(()));
    }
}

/// Sends the message in `frame`, and leaves its result there.
///
/// # Safety
/// `frame` has the key's signature. Its arguments are consumed whatever happens.
#[inline]
pub(super) unsafe fn deliver(
    target: Target<'_>,
    key: &'static Key,
    sent: Option<Sel>,
    frame: Frame<'_>,
) -> Result<(), SendError> {
    // SAFETY: as the caller promised.
    unsafe {
        match target.isa.codes.get(key.address()) {
            Some(code) => Callee::Native(code).call(target.receiver, key, sent, frame),
            None => deliver_by_route(target, key, sent, frame),
        }
    }
}

/// As [`deliver`], where there is no cached code.
///
/// # Safety
/// As for [`deliver`].
#[inline(never)]
pub(super) unsafe fn deliver_by_route(
    target: Target<'_>,
    key: &'static Key,
    sent: Option<Sel>,
    frame: Frame<'_>,
) -> Result<(), SendError> {
    let (route, mut pin) = (target.isa.routes.get(key.address()), ChainPin::new());
    // SAFETY: as the caller promised, and a route's chain and shortcut take the key's signature.
    unsafe {
        let Some(route) = route else { return deliver_uncached(target, key, None, sent, frame) };
        if let Some(chain) = route.chain.read(&mut pin) {
            return chain.run(target.receiver, sent, frame);
        }
        match route.shortcut.get() {
            Some(Some(shortcut)) if shortcut.take(target, frame) => Ok(()),
            _ => deliver_uncached(target, key, Some(route), sent, frame),
        }
    }
}

/// There is a `route` if the key has been looked up for this isa before.
///
/// # Safety
/// As for [`deliver`].
#[inline(never)]
unsafe fn deliver_uncached(
    target: Target<'_>,
    key: &'static Key,
    route: Option<&Route>,
    sent: Option<Sel>,
    frame: Frame<'_>,
) -> Result<(), SendError> {
    let mut arguments = ArgumentList::new();
    // SAFETY: the caller hands over the arguments, and room for the result.
    let mut result = unsafe {
        arguments.adopt(key.signature, frame);
        Argument::vacant_at(key.signature.result(), frame.result)
    };
    let (target, selector) = match route {
        Some(route) => (target, route.selector),
        None => (target.settled(), Sel::intern(key.name)),
    };
    let call = |callee: Callee<'_>| {
        arguments.0.iter_mut().for_each(Argument::give_away);
        // SAFETY: the callee was found for this target and key.
        unsafe { callee.call(target.receiver, key, sent, frame) }
    };
    if route.is_none()
        && let Some(outcome) = target.with_callee(key, || selector, call)
    {
        return outcome;
    }
    let route = route.or_else(|| target.isa.routes.get(key.address()));
    if let Some(route) = route.filter(|route| route.shortcut.get().is_none())
        && let Some(method) = target.isa.responder(selector).key()
    {
        route.shortcut.get_or_init(|| Shortcut::plan(key.signature, method));
    }
    let mut request = Request::new(selector, &mut arguments.0, &mut result);
    request.sent = sent.unwrap_or(selector);
    (request.wanted, request.key) = (Some(key.signature.result()), Some(key));
    request.dispatch(target)?;
    // Dropping what is left may panic, so only then hand over the result, which is in the frame.
    arguments.0.iter_mut().for_each(Argument::clear);
    result.give_away();
    Ok(())
}

impl<'r, 'a, 't> Request<'r, 'a, 't> {
    /// A request for whatever the method returns.
    #[inline]
    pub(super) fn new(
        selector: Sel,
        arguments: &'r mut [Argument<'a>],
        result: &'r mut Argument<'t>,
    ) -> Self {
        Self {
            selector,
            sent: selector,
            arguments,
            result,
            wanted: None,
            may_borrow: true,
            key: None,
        }
    }

    /// A full send: the method, else the resolver, else forwarding.
    #[inline]
    pub(super) fn dispatch(&mut self, target: Target<'t>) -> Result<(), SendError> {
        // SAFETY: the receiver lives for `'t`.
        unsafe { self.dispatch_unchecked(target) }
    }

    /// As [`dispatch`](Self::dispatch), refusing a result that borrows.
    #[inline]
    pub(super) fn dispatch_owned(&mut self, target: Target<'_>) -> Result<(), SendError> {
        self.may_borrow = false;
        // SAFETY: the result may not borrow.
        unsafe { self.call_cached(target).unwrap_or_else(|| self.dispatch_unchecked(target)) }
    }

    /// # Safety
    /// If the result may borrow, the receiver lives for `'t`.
    unsafe fn dispatch_unchecked(&mut self, target: Target<'_>) -> Result<(), SendError> {
        // SAFETY: as the caller promised.
        unsafe { self.call_method(target) }.unwrap_or_else(|| self.forward(target))
    }

    #[inline(never)]
    fn forward(&mut self, first: Target<'_>) -> Result<(), SendError> {
        if self.wanted.is_some_and(Type::borrows)
            || self.key.is_some_and(|key| key.signature.is_linked())
        {
            return Err(SendError::new(first, self.selector, Cause::Unforwardable));
        }
        self.may_borrow = false;
        let mut reached: Option<Id<Object>> = None;
        for _ in 0..MAX_HOPS {
            let here = reached.as_deref().map_or(first, Target::of);
            let next = match miss::forwarding_target(here.receiver, self.selector) {
                Some(next) if !ptr::eq(&*next, here.receiver) => next,
                _ => return miss::forward_invocation(here, self),
            };
            let there = Target::of(reached.insert(next));
            // SAFETY: the result may not borrow.
            let outcome = unsafe { self.call_cached(there).or_else(|| self.call_method(there)) };
            if let Some(outcome) = outcome {
                return outcome;
            }
        }
        Err(SendError::new(first, self.selector, Cause::TooManyHops))
    }

    /// Calls what the target has cached for the sender's own key, which needs no checks.
    ///
    /// # Safety
    /// The wanted type does not borrow.
    #[inline]
    unsafe fn call_cached(&mut self, target: Target<'_>) -> Option<Result<(), SendError>> {
        let key = self.key.filter(|_| self.arguments.iter().all(Argument::is_live))?;
        let mut pin = ChainPin::new();
        let Some(callee) = target.isa.cached(key, &mut pin) else {
            if target.isa.routes.get(key.address()).is_none() {
                // For next time; this send finds the same method, or the same error, by selector.
                target.warm(key, self.selector);
            }
            return None;
        };
        let sent = Some(self.sent);
        // SAFETY: the request has the key's types, and the callee was found for them.
        Some(unsafe {
            self.call_as_is(key.signature.result(), |frame| {
                callee.call(target.receiver, key, sent, frame)
            })
        })
    }

    /// Calls the target's method, if it has one or its resolver adds one.
    ///
    /// # Safety
    /// If the result may borrow, the receiver lives for `'t`.
    #[inline]
    unsafe fn call_method(&mut self, target: Target<'_>) -> Option<Result<(), SendError>> {
        let (target, selector, sent) = (target.settled(), self.selector, Some(self.sent));
        // An object's own interception answers even where its class has no method.
        let mut own = (target.isa.mode == Mode::Watched)
            .then(|| own_key(target.receiver, selector))
            .flatten();
        loop {
            let Some(key) = own.take().or_else(|| target.isa.resolve(selector)) else {
                return target.ready(selector).err().map(Err);
            };
            // SAFETY: the callee was found for this target and key, and the caller vouches for `'t`.
            let call = |callee: Callee<'_>| unsafe {
                self.call_adapted(target, key.signature, |frame| {
                    callee.call(target.receiver, key, sent, frame)
                })
            };
            // `None` means that `initialize`, or another thread, has just changed the method.
            if let outcome @ Some(_) = target.with_callee(key, || selector, call) {
                return outcome;
            }
        }
    }
}
