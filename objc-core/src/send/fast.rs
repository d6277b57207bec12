//! The fast path: one probe of one cache, then a call. It takes no lock and writes nothing.
//!
//! What misses it is compiled once for each signature, as far as it can still be called natively.
#![allow(unsafe_code)]

use super::cache::Route;
use super::deliver::deliver_by_route;
use super::error::SendError;
use crate::class::Class;
use crate::class::isa::{DETACHED, Isa};
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::object::traits::{ObjcClass, ObjectType, Subclass};
use crate::types::abi::{Arguments, Code, Frame};
use crate::types::signature::Key;

/// A receiver, and the isa in which to look for its method.
///
/// Invariant: the receiver is an instance of the isa's class, or the isa is `DETACHED`.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub(super) receiver: &'a Object,
    pub(super) isa: &'static Isa,
}

/// What a send does with a failure. Either way the call site holds nothing but the hit.
pub trait OnError<R> {
    /// `R`, or a `Result` of it.
    type Output;

    /// Wraps a result.
    fn success(result: R) -> Self::Output;

    /// Panics, or wraps the error.
    #[track_caller]
    fn failure(error: SendError) -> Self::Output;
}

/// `msg_send!` and typed methods.
pub struct Panic;

impl<R> OnError<R> for Panic {
    type Output = R;

    #[inline(always)]
    fn success(result: R) -> R {
        result
    }

    fn failure(error: SendError) -> R {
        error.raise()
    }
}

/// `try_msg_send!` and `perform`.
pub struct Report;

impl<R> OnError<R> for Report {
    type Output = Result<R, SendError>;

    #[inline(always)]
    fn success(result: R) -> Self::Output {
        Ok(result)
    }

    #[inline]
    fn failure(error: SendError) -> Self::Output {
        Err(error)
    }
}

impl<'a> Target<'a> {
    #[inline(always)]
    pub(crate) fn of(receiver: &'a Object) -> Self {
        Self { receiver, isa: receiver.isa() }
    }

    /// # Safety
    /// The arguments meet the type's invariant.
    #[inline(always)]
    pub(super) unsafe fn starting_at(receiver: &'a Object, isa: &'static Isa) -> Self {
        Self { receiver, isa }
    }

    /// Starts the search in the superclass of `T`.
    #[inline(always)]
    pub(super) fn instance_super<T: Subclass>(receiver: &'a T) -> Self {
        let receiver = receiver.as_object();
        let isa = if receiver.is_allocated() { T::Super::DESCRIPTOR.isa.get() } else { &DETACHED };
        // SAFETY: an attached `T` is an instance of its superclass.
        unsafe { Self::starting_at(receiver, isa) }
    }

    /// Starts the search in the metaclass of `T`'s superclass.
    ///
    /// # Panics
    /// If `class` does not inherit from that superclass.
    #[inline]
    #[track_caller]
    pub(super) fn class_super<T: Subclass>(class: Class) -> Self {
        let start = T::Super::DESCRIPTOR.attached().map(Class::metaclass);
        match start.filter(|&start| Object::isa(&class).is_kind_of(start)) {
            // SAFETY: just checked.
            Some(start) => unsafe { Self::starting_at(class.into(), start.isa()) },
            None => unrelated(class, T::DESCRIPTOR.parts.about.name),
        }
    }

    /// The cached code for `key`, if it is in its first-choice bucket.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn probe(self, key: &'static Key) -> Option<Code> {
        self.isa.codes.first(key.address())
    }

    /// Sends a message.
    ///
    /// # Safety
    /// `A` and `R` are the types of the key's signature, with lifetimes that it allows.
    #[inline(always)]
    #[track_caller]
    pub(super) unsafe fn send<E: OnError<R>, A: Arguments, R>(
        self,
        key: &'static Key,
        arguments: A,
    ) -> E::Output {
        // SAFETY: cached code takes this isa's objects and the key's signature.
        unsafe {
            match self.probe(key) {
                Some(code) => E::success(arguments.call(code, whole(self.receiver).cast())),
                None => missed::<E, A, R>(self.receiver, arguments.repack(), self.isa, key),
            }
        }
    }
}

/// The parameters are in the order that leaves a hit's registers where they are.
///
/// # Safety
/// As for [`Target::send`] and [`Target::starting_at`].
#[cold]
#[inline(never)]
#[track_caller]
unsafe fn missed<E: OnError<R>, A: Arguments, R>(
    receiver: &Object,
    arguments: A,
    isa: &'static Isa,
    key: &'static Key,
) -> E::Output {
    // SAFETY: as the caller promised, and whatever is cached for a key takes its signature.
    unsafe {
        let route = isa.routes.first(key.address());
        if let Some(route) = route
            && let Some(chain) = route.chain.try_read()
            && let Some((code, call)) = chain.closure(receiver)
        {
            let result = arguments.call(code, call.address());
            // This may drop captures. If they panic, a value that is being returned would leak.
            drop(chain);
            return E::success(result);
        }
        let (target, shortcut) = (Target { receiver, isa }, route.and_then(Route::shortcut));
        if shortcut.is_none()
            && let Some(code) = isa.codes.get(key.address())
        {
            return E::success(arguments.call(code, whole(receiver).cast()));
        }
        by_frame::<E, A, R>(arguments, |frame| match shortcut {
            Some((shortcut, code)) => shortcut.take(target, code, frame),
            None => deliver_by_route(target, key, None, frame),
        })
    }
}

/// # Safety
/// As for [`Frame::scope`].
#[inline(always)]
#[track_caller]
pub(super) unsafe fn by_frame<E: OnError<R>, A: Arguments, R>(
    arguments: A,
    call: impl FnOnce(Frame<'_>) -> Result<(), SendError>,
) -> E::Output {
    // SAFETY: as the caller promised.
    match unsafe { Frame::scope(arguments, call) } {
        Ok(result) => E::success(result),
        Err(error) => E::failure(error),
    }
}

#[cold]
#[track_caller]
fn unrelated(class: Class, own: &str) -> ! {
    panic!(
        "`super` in a method of `{own}` was given the unrelated class `{class}`; pass the method's own receiver"
    )
}
