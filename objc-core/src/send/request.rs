//! [`Request`]: a message whose arguments are a list, because their types are known only at run time.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use super::chain::Sent;
use super::destination::Destination;
use super::error::{Cause, SendError};
use super::forward::{self, Routed, handler};
use super::untyped::call_untyped;
use crate::class::adapter::Adapter;
use crate::class::cache::Found;
use crate::limits::MAX_ARGUMENTS;
use crate::object::heap::whole;
use crate::types::abi::Frame;
use crate::types::selector::Sel;
use crate::types::signature::Signature;
use crate::types::ty::Type;
use crate::value::argument::{Argument, Loan};

/// A request that fails before a method runs leaves its arguments as they were.
pub(super) struct Request<'r, 'a, 'o> {
    selector: Sel,
    arguments: &'r mut [Argument<'a>],
    /// Vacant until the request succeeds.
    result: &'r mut Argument<'o>,
    /// `None` for whatever the method returns.
    wanted: Option<&'static Type>,
    /// Whether the message is with a receiver that lives for `'o`.
    may_borrow: bool,
}

impl<'r, 'a, 'o> Request<'r, 'a, 'o> {
    /// A request whose result does not borrow. That has the type `wanted`, if one is given.
    #[inline]
    pub(super) fn new(
        selector: Sel,
        arguments: &'r mut [Argument<'a>],
        result: &'r mut Argument<'o>,
        wanted: Option<&'static Type>,
    ) -> Self {
        result.clear();
        Self { selector, arguments, result, wanted, may_borrow: false }
    }

    /// A full send: the method, else the resolver, else forwarding.
    #[inline(always)]
    pub(super) fn send(&mut self, destination: Destination<'_>) -> Result<(), SendError> {
        self.may_borrow = false;
        // SAFETY: the result may not borrow.
        unsafe { self.route(destination) }
    }

    /// As [`send`](Self::send), and the result may borrow from the receiver.
    #[inline(always)]
    pub(super) fn send_borrowing(&mut self, destination: Destination<'o>) -> Result<(), SendError> {
        self.may_borrow = true;
        // SAFETY: the receiver lives for as long as the result may.
        unsafe { self.route(destination) }
    }

    /// # Safety
    /// If the result may borrow, the receiver lives for `'o`.
    #[inline(always)]
    unsafe fn route(&mut self, destination: Destination<'_>) -> Result<(), SendError> {
        // The first step of the route, for plain code that is cached.
        let info = destination.table().methods.first(self.selector.address());
        if let Some(method) = info.and_then(|info| info.value)
            && let Some(code) = destination.probe(method)
        {
            let receiver = whole(destination.receiver()).cast();
            // SAFETY: cached code takes the receiver and the method's own signature.
            return unsafe {
                self.call(destination, method.signature, |frame| {
                    frame.apply(method.signature, code, receiver);
                    Ok(())
                })
            };
        }
        // SAFETY: the same receiver.
        unsafe { self.route_in_full(destination) }
    }

    /// # Safety
    /// As for [`route`](Self::route).
    #[inline(never)]
    unsafe fn route_in_full(&mut self, destination: Destination<'_>) -> Result<(), SendError> {
        // SAFETY: the result borrows only if the receiver lives for as long as the sender expects.
        unsafe { forward::route(destination, self) }
    }

    /// Has `callee` run with the `declared` signature. The result may borrow from the receiver.
    ///
    /// # Safety
    /// As for [`call`](Self::call).
    #[inline]
    pub(super) unsafe fn call_borrowing(
        &mut self,
        here: Destination<'o>,
        declared: &'static Signature,
        callee: impl FnOnce(Frame<'_>) -> Result<(), SendError>,
    ) -> Result<(), SendError> {
        self.may_borrow = true;
        // SAFETY: the caller vouches for the callee, and the receiver lives for `'o`.
        unsafe { self.call(here, declared, callee) }
    }

    /// # Safety
    /// `callee` consumes the arguments of a frame with the declared signature, and leaves a result
    /// there if it succeeds. That borrows from nothing but the receiver.
    #[inline(always)]
    unsafe fn call(
        &mut self,
        here: Destination<'_>,
        declared: &'static Signature,
        callee: impl FnOnce(Frame<'_>) -> Result<(), SendError>,
    ) -> Result<(), SendError> {
        let types = self.arguments.iter().map(Argument::ty);
        // SAFETY: the caller vouches for the callee, and in the first case no type differs.
        unsafe {
            if Adapter::are_exact(types, self.wanted, declared) {
                self.check(here, declared)?;
                self.call_with_frame(declared, 0, callee)
            } else {
                self.call_adapted(here, declared, callee)
            }
        }
    }

    /// # Safety
    /// As for [`call`](Self::call).
    #[inline(never)]
    unsafe fn call_adapted(
        &mut self,
        here: Destination<'_>,
        declared: &'static Signature,
        callee: impl FnOnce(Frame<'_>) -> Result<(), SendError>,
    ) -> Result<(), SendError> {
        let selector = self.selector;
        let fail = |cause| SendError::new(here, selector, cause);
        if declared.converts(self.arguments.len()) {
            self.check(here, declared)?;
            self.result.make_room(self.wanted.unwrap_or(declared.result()));
            // SAFETY: the method is untyped and takes this many arguments, and the room is vacant.
            return unsafe { call_untyped(declared, self.arguments, self.result, callee, fail) };
        }
        let types = self.arguments.iter().map(Argument::ty);
        let Some(adapter) = &Adapter::plan(types, self.wanted, declared) else {
            return Err(fail(Cause::mismatch(self.arguments, self.wanted, declared)));
        };
        self.check(here, declared)?;
        // SAFETY: the plan is from these arguments' types, and each of them is available.
        unsafe {
            adapter.check_arguments(|index| self.arguments[index].as_mut_ptr()).map_err(fail)?;
            self.call_with_frame(declared, adapter.left_with_sender, |frame| {
                adapter.call(frame, callee, fail)
            })
        }
    }

    /// What can be wrong although the types fit.
    #[inline(always)]
    fn check(&self, here: Destination<'_>, declared: &Signature) -> Result<(), SendError> {
        let cause = if !self.may_borrow && self.wanted.unwrap_or(declared.result()).borrows() {
            Cause::BorrowedResult
        } else if let Some(index) = self.arguments.iter().position(|it| !it.is_available()) {
            Cause::Consumed { index }
        } else {
            return Ok(());
        };
        Err(SendError::new(here, self.selector, cause))
    }

    /// Gives the arguments to `call`, except those whose bits are in `kept`, which it may only read.
    ///
    /// # Safety
    /// The request has been checked, and has as many arguments as are declared. `call` takes a frame
    /// with their types, and leaves a result of the request's type there if it succeeds.
    #[inline(always)]
    unsafe fn call_with_frame(
        &mut self,
        declared: &Signature,
        kept: u64,
        call: impl FnOnce(Frame<'_>) -> Result<(), SendError>,
    ) -> Result<(), SendError> {
        self.result.make_room(self.wanted.unwrap_or(declared.result()));
        let mut places = [const { MaybeUninit::<*mut u8>::uninit() }; MAX_ARGUMENTS];
        let places = &mut places[..self.arguments.len()];
        for (index, (place, argument)) in places.iter_mut().zip(&mut *self.arguments).enumerate() {
            let is_kept = kept & (1 << index) != 0;
            place.write(if is_kept { argument.as_mut_ptr() } else { argument.pass() });
        }
        // SAFETY: every place has been written. On success the room holds a result of its type.
        unsafe {
            call(Frame::new(places.assume_init_ref(), self.result.as_mut_ptr()))?;
            self.result.assume_filled();
        }
        Ok(())
    }
}

impl Routed for Request<'_, '_, '_> {
    #[inline(always)]
    fn selector(&self) -> Sel {
        self.selector
    }

    #[inline(always)]
    fn is_forwardable(&self) -> bool {
        !self.wanted.is_some_and(Type::borrows)
    }

    #[inline(always)]
    unsafe fn call_method(
        &mut self,
        here: Destination<'_>,
        is_forwarded: bool,
    ) -> Result<bool, SendError> {
        let selector = self.selector;
        self.may_borrow &= !is_forwarded;
        // It goes round again only if another thread changes the method between the two steps.
        while let Some(method) = here.method(selector) {
            if let Found::Callee(callee) = here.look_up(method, selector)? {
                let sent = Sent { typed: method, selector, sent_as: selector };
                // SAFETY: the callee was found here for the method's own signature.
                unsafe {
                    self.call(here, method.signature, |frame| callee.call(here, &sent, frame))
                }?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    unsafe fn hand_to_handler(&mut self, here: Destination<'_>) -> Result<(), SendError> {
        let mut loan = Loan::new(self.arguments);
        let room = &raw mut *self.result;
        // SAFETY: the wanted type does not borrow. The invocation is declared after the loan, and so
        // is dropped before it, and before the room is used again.
        unsafe {
            let mut invocation =
                handler::invocation_for(here.receiver(), self.selector, self.wanted, &mut *room);
            loan.lend_to(&mut invocation.arguments);
            let outcome = handler::run(here, &mut invocation, room);
            loan.take_back_from(&mut invocation.arguments);
            outcome
        }
    }
}
