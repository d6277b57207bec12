//! The part of a send that is compiled for its types, and so keeps the arguments in registers.
//!
//! A call site holds only the *hit*: one read of a slot or of the code cache, and a call. All else
//! is in [`missed`], which is compiled once for each signature. It acts on what the caches already
//! know, as [`deliver`] would, and leaves the rest to that.
#![allow(unsafe_code)]

use std::hint::cold_path;

use super::chain::{Call, in_class};
use super::destination::Destination;
use super::error::SendError;
use super::frame::{deliver, deliver_adapted};
use crate::class::adapter::Work;
use crate::class::cache::SlowEntry;
use crate::class::descriptor::Declaration;
use crate::class::dispatch_table::DispatchTable;
use crate::class::own_chains::OwnChain;
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::types::abi::{Arguments, Code, Frame};
use crate::types::signature::TypedSel;

/// What a send does with a failure.
pub trait OnError<R> {
    /// `R`, or a `Result` of it.
    type Output;

    /// Wraps a result.
    fn success(result: R) -> Self::Output;

    /// Calls `code` and wraps its result. Unlike `success`, this never copies a large result.
    ///
    /// # Safety
    /// `code` takes `receiver` and these arguments, and returns an `R`.
    unsafe fn call<A: Arguments>(arguments: A, code: Code, receiver: *const ()) -> Self::Output;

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

    #[inline(always)]
    unsafe fn call<A: Arguments>(arguments: A, code: Code, receiver: *const ()) -> R {
        // SAFETY: the code takes the receiver and the arguments, and returns an `R`.
        unsafe { arguments.call(code, receiver) }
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

    #[inline(always)]
    unsafe fn call<A: Arguments>(arguments: A, code: Code, receiver: *const ()) -> Self::Output {
        // SAFETY: the code takes the receiver and the arguments, and returns an `R`.
        Ok(unsafe { arguments.call(code, receiver) })
    }

    #[inline]
    fn failure(error: SendError) -> Self::Output {
        Err(error)
    }
}

impl Destination<'_> {
    /// Sends a message through the code cache.
    ///
    /// # Safety
    /// `A` and `R` are the types of the message's signature, with lifetimes that it allows.
    #[inline(always)]
    #[track_caller]
    pub(super) unsafe fn send<E: OnError<R>, A: Arguments, R>(
        self,
        message: &'static TypedSel,
        arguments: A,
    ) -> E::Output {
        if let Some(code) = self.probe(message) {
            // SAFETY: cached code takes this table's objects and the message's signature.
            return unsafe { E::call(arguments, code, whole(self.receiver()).cast()) };
        }
        cold_path();
        // SAFETY: the receiver and the table are a destination's, and the types are the message's.
        unsafe { missed::<E, A, R>(self.receiver(), arguments.repack(), self.table(), message) }
    }

    /// Sends a declared instance method through its slot. Where the method is still the declared
    /// `body`, that is called by name, so that the optimiser can inline it.
    ///
    /// # Safety
    /// `declaration` is an instance method of a class that the receiver has as its Rust type, and
    /// for a send to `super` that class is the table's or above it. `body` is the declaration's code,
    /// and `A` and `R` are its types, with lifetimes that it allows.
    #[inline(always)]
    #[track_caller]
    pub(super) unsafe fn send_declared<E: OnError<R>, A: Arguments, R>(
        self,
        declaration: &'static Declaration,
        body: Option<Code>,
        arguments: A,
    ) -> E::Output {
        let (receiver, table) = (self.receiver(), self.table());
        // SAFETY: the table is `DETACHED`, or is of the declaration's class or below it, and so has
        // the slot. What the slot names takes the table's objects and the declaration's types.
        unsafe {
            let slot = table.instance_slot(declaration);
            if let Some(body) = body {
                if slot.is_declared_body() {
                    return E::call(arguments, body, whole(receiver).cast());
                }
                cold_path();
            }
            if let Some(code) = slot.other_code() {
                return E::call(arguments, code, whole(receiver).cast());
            }
            cold_path();
            missed::<E, A, R>(receiver, arguments.repack(), table, &declaration.typed)
        }
    }

    /// As [`send_declared`](Self::send_declared), for a class method.
    ///
    /// # Safety
    /// The receiver is a class, and `declaration` is a class method. `body` is its code, and `A` and
    /// `R` are its types, with lifetimes that it allows.
    #[inline(always)]
    #[track_caller]
    pub(super) unsafe fn send_declared_to_class<E: OnError<R>, A: Arguments, R>(
        self,
        declaration: &'static Declaration,
        body: Code,
        arguments: A,
    ) -> E::Output {
        if self.table().runs_class_method(declaration) {
            // SAFETY: the receiver's method is this very body, which takes these types.
            return unsafe { E::call(arguments, body, whole(self.receiver()).cast()) };
        }
        cold_path();
        // SAFETY: the types are the declaration's.
        unsafe { self.send::<E, A, R>(&declaration.typed, arguments) }
    }
}

// In the functions below, the parameters are in the order that leaves a hit's registers in place.
// The rarer cases are not inlined, so that the others do not pay for their stack frames.

/// # Safety
/// `receiver` and `table` make a [`Destination`], and `A` and `R` are the message's types.
#[inline(never)]
#[track_caller]
unsafe fn missed<E: OnError<R>, A: Arguments, R>(
    receiver: &Object,
    arguments: A,
    table: &'static DispatchTable,
    message: &'static TypedSel,
) -> E::Output {
    // SAFETY: the receiver and the table came from a destination.
    let destination = unsafe { Destination::starting_at(receiver, table) };
    let entry = table.slow_entries.first(message.address());
    let Some(entry) = entry.filter(|_| destination.is_on_this_thread()) else {
        // SAFETY: the same destination and types.
        return unsafe { not_cached::<E, A, R>(receiver, arguments, table, message) };
    };
    // SAFETY: the same destination and types, and the entry is the table's for the message.
    unsafe {
        if entry.chain.is_set() {
            intercepted::<E, A, R>(receiver, arguments, table, message, entry)
        } else if entry.per_object.get().is_some() {
            intercepted_by_object::<E, A, R>(receiver, arguments, table, message, entry)
        } else {
            adapted::<E, A, R>(receiver, arguments, table, message, entry)
        }
    }
}

/// # Safety
/// As for [`intercepted`].
#[inline(always)]
#[track_caller]
unsafe fn adapted<E: OnError<R>, A: Arguments, R>(
    receiver: &Object,
    mut arguments: A,
    table: &'static DispatchTable,
    message: &'static TypedSel,
    entry: &'static SlowEntry,
) -> E::Output {
    let Some((adapter, code)) = entry.adapted_code() else {
        // SAFETY: the same destination and types.
        return unsafe { not_cached::<E, A, R>(receiver, arguments, table, message) };
    };
    if size_of::<R>() == 0 && adapter.work == Work::DiscardResult {
        // SAFETY: the code takes the receiver and exactly these arguments, and the plan discards its
        // result because `R` is `()`.
        return E::success(unsafe {
            adapter.declared.call_discarding(code, whole(receiver).cast(), arguments);
            std::mem::transmute_copy(&())
        });
    }
    let are_checked = adapter.work == Work::CheckArguments && {
        // SAFETY: the pointers lead to the arguments that the plan was made for.
        unsafe { adapter.arguments_surely_pass(arguments.pointers().as_ref()) }
    };
    if are_checked {
        // SAFETY: each argument is now known to be, bit for bit, one of the declared type, and the
        // plan returns the result as it is.
        return unsafe { E::call(arguments, code, whole(receiver).cast()) };
    }
    // SAFETY: the same destination and types, and the plan and the code are the entry's.
    unsafe {
        adapted_by_frame::<E, A, R>(receiver, arguments.repack(), table, message, entry, code)
    }
}

/// # Safety
/// As for [`intercepted`], and `code` is the entry's adapted code.
#[inline(never)]
#[track_caller]
unsafe fn adapted_by_frame<E: OnError<R>, A: Arguments, R>(
    receiver: &Object,
    arguments: A,
    table: &'static DispatchTable,
    message: &'static TypedSel,
    entry: &'static SlowEntry,
    code: Code,
) -> E::Output {
    // SAFETY: the receiver and the table came from a destination, and the frame has the message's types.
    unsafe {
        let destination = Destination::starting_at(receiver, table);
        by_frame::<E, A, R>(arguments, |frame| {
            deliver_adapted(destination, message, entry, code, frame)
        })
    }
}

/// # Safety
/// As for [`missed`]. `entry` is the table's for the message, and the receiver is on its thread.
#[inline(always)]
#[track_caller]
unsafe fn intercepted<E: OnError<R>, A: Arguments, R>(
    receiver: &Object,
    arguments: A,
    table: &'static DispatchTable,
    message: &'static TypedSel,
    entry: &'static SlowEntry,
) -> E::Output {
    if let Some(chain) = entry.chain.try_read() {
        // SAFETY: a cached chain takes the table's objects and the message's types.
        let result = unsafe {
            Call::of_chain(&chain, receiver, chain.selector).invoke::<E, A, R>(arguments)
        };
        // This may drop captures. If they panic, the result is dropped too.
        drop(chain);
        return result;
    }
    // SAFETY: the same destination and types.
    unsafe { not_cached::<E, A, R>(receiver, arguments, table, message) }
}

/// # Safety
/// As for [`intercepted`].
#[inline(never)]
#[track_caller]
unsafe fn intercepted_by_object<E: OnError<R>, A: Arguments, R>(
    receiver: &Object,
    arguments: A,
    table: &'static DispatchTable,
    message: &'static TypedSel,
    entry: &'static SlowEntry,
) -> E::Output {
    if let Some(method) = entry.per_object.get()
        && let Some(class) = table.class()
        && let Some(chain) = OwnChain::find(receiver, entry.selector)
        && let Some(own) = chain.first.try_read()
    {
        let in_class = in_class(class, method);
        // SAFETY: the chain is the receiver's for this selector. The receiver is an instance of the
        // table's class, whose method takes the message's types.
        let result = unsafe {
            Call::of_object(Some(&own), &in_class, receiver, entry.selector, method.signature)
                .invoke::<E, A, R>(arguments)
        };
        drop(own);
        return result;
    }
    // SAFETY: the same destination and types.
    unsafe { not_cached::<E, A, R>(receiver, arguments, table, message) }
}

/// # Safety
/// As for [`missed`].
#[inline(never)]
#[track_caller]
unsafe fn not_cached<E: OnError<R>, A: Arguments, R>(
    receiver: &Object,
    arguments: A,
    table: &'static DispatchTable,
    message: &'static TypedSel,
) -> E::Output {
    // SAFETY: the receiver and the table came from a destination.
    let destination = unsafe { Destination::starting_at(receiver, table) };
    // The code may be in a later bucket, or a typed send's declaration may have no slot.
    if let Some(code) = destination.cached_code(message) {
        // SAFETY: cached code takes this table's objects and the message's signature.
        return unsafe { E::call(arguments, code, whole(receiver).cast()) };
    }
    // SAFETY: the frame has the message's types, and `deliver` leaves a result in it if it succeeds.
    unsafe { by_frame::<E, A, R>(arguments, |frame| deliver(destination, message, None, frame)) }
}

/// Moves `arguments` into a frame for `call`, and returns the result from there.
///
/// # Safety
/// `call` consumes the frame's arguments, and writes an `R` to it if it succeeds.
#[inline(always)]
#[track_caller]
pub(super) unsafe fn by_frame<E: OnError<R>, A: Arguments, R>(
    arguments: A,
    call: impl FnOnce(Frame<'_>) -> Result<(), SendError>,
) -> E::Output {
    // SAFETY: `call` writes an `R` if it succeeds.
    match unsafe { Frame::scope(arguments, call) } {
        Ok(result) => E::success(result),
        Err(error) => E::failure(error),
    }
}
