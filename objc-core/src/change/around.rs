//! Bodies that wrap a method of any signature: for tracing, timing and observing.
#![allow(unsafe_code)]

use std::error::Error;
use std::marker::PhantomData;
use std::{fmt, ptr};

use super::intercept::{Interception, Role};
use crate::class::chain::{Applies, Body};
use crate::class::imp::{Imp, Needs};
use crate::class::refusal::MethodError;
use crate::class::roots::LocalObject;
use crate::object::header::Object;
use crate::object::thread_bound::ThreadBound;
use crate::send::chain::Call;
use crate::send::error::SendError;
use crate::sync::captures::Captures;
use crate::types::abi::Frame;
use crate::types::selector::Sel;
use crate::types::signature::Signature;
use crate::value::argument::{Argument, ArgumentList};

/// Ties a [`Proceeded`] to the one [`Around`] that it came from.
type Brand<'a> = PhantomData<fn(&'a ()) -> &'a ()>;

/// A message that an [`Imp::around`] body has in hand, and must [`proceed`](Self::proceed) with.
pub struct Around<'a> {
    call: &'a Call<'a>,
    frame: Frame<'a>,
    arguments: &'a mut [Argument<'a>],
    brand: Brand<'a>,
}

/// Proof that the method has run, which an [`Imp::around`] body returns.
#[derive(Debug)]
pub struct Proceeded<'a> {
    /// Vacant if there is an error.
    result: Argument<'a>,
    error: Option<SendError>,
    brand: Brand<'a>,
}

impl<'a> Around<'a> {
    /// The receiver.
    #[inline]
    pub fn receiver(&self) -> &'a Object {
        self.call.receiver()
    }

    /// The selector that was sent.
    #[inline]
    pub fn selector(&self) -> Sel {
        self.call.selector()
    }

    /// The arguments.
    pub fn arguments(&self) -> &[Argument<'a>] {
        self.arguments
    }

    /// Calls the next in line, as [`original!`](crate::original) does. If there is none, or it
    /// fails, the sender gets that [error](Proceeded::error).
    #[inline]
    pub fn proceed(self) -> Proceeded<'a> {
        self.arguments.iter_mut().for_each(Argument::give_away);
        // SAFETY: the frame has the call's signature and its arguments are untouched. This takes
        // `self`, so it runs once, and on success the frame holds the result.
        unsafe {
            let error = self.call.run_next(self.frame).err();
            let mut result = Argument::vacant_at(self.call.signature().result(), self.frame.result);
            if error.is_none() {
                result.assume_filled();
            }
            Proceeded { result, error, brand: PhantomData }
        }
    }
}

impl<'a> Proceeded<'a> {
    /// Why the message failed, if it did, as it may in an [`Imp::dynamic`] body.
    pub fn error(&self) -> Option<&SendError> {
        self.error.as_ref()
    }

    /// What the method returned. After an [`error`](Self::error), it is not
    /// [available](Argument::is_available).
    pub fn result(&self) -> &Argument<'a> {
        &self.result
    }
}

impl fmt::Debug for Around<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Around({} {:?})", self.selector(), self.arguments)
    }
}

/// # Safety
/// `call` is the address of a call at a node whose captures are an `F`. The frame has the call's
/// signature, and nothing else owns its arguments.
unsafe fn enter<F: for<'a> Fn(Around<'a>) -> Proceeded<'a>>(
    call: *const (),
    frame: Frame<'_>,
) -> Result<(), Box<dyn Error + Send + Sync>> {
    // SAFETY: the node's captures are an `F`, and the call lasts until this returns.
    let (call, body) = unsafe { Call::entered::<F>(call) };
    let mut list = ArgumentList::new();
    // SAFETY: the frame has this signature and outlasts the list. The body takes any lifetime, so it
    // cannot tell that the list is borrowed for less than its arguments last.
    let arguments = unsafe {
        list.adopt(call.signature(), frame);
        &mut *ptr::slice_from_raw_parts_mut(list.0.as_mut_ptr().cast(), list.0.len())
    };
    // By its brand, the proof holds the frame's own result, which stays where it is.
    let mut done = body(Around { call, frame, arguments, brand: PhantomData });
    done.result.give_away();
    done.error.map_or(Ok(()), |error| Err(error.into()))
}

fn framed<F>(body: F) -> Body
where
    F: for<'a> Fn(Around<'a>) -> Proceeded<'a> + Send + Sync + 'static,
{
    Body::Framed(enter::<F>, Captures::new(body))
}

impl Imp {
    /// A body for a method whose signature is known only at run time. It can look at the arguments
    /// and the result, and do things before and after.
    ///
    /// ```
    /// use objc_core::prelude::*;
    ///
    /// let object = Id::new(Object::new());
    /// let method = object.class().method(sel!(responds_to:)).unwrap();
    /// let trace = Imp::around(method.signature(), |message| {
    ///     println!("{} {:?}", message.selector(), message.arguments());
    ///     let done = message.proceed();
    ///     println!("-> {:?}", done.result());
    ///     done
    /// });
    /// let _guard = object.intercept(method.selector(), trace)?;
    /// assert!(object.responds_to(sel!(description)));
    /// # Ok::<(), objc_core::MethodError>(())
    /// ```
    pub fn around<F>(signature: &'static Signature, body: F) -> Self
    where
        F: for<'a> Fn(Around<'a>) -> Proceeded<'a> + Send + Sync + 'static,
    {
        Self { uses_original: true, ..Self::new(signature, Needs::Nothing, framed(body)) }
    }
}

impl Object {
    /// Runs `body` round this object's method for `selector`, until the guard is dropped.
    ///
    /// Unlike an interception, a monitor stays in front of whatever is added later, and serves any
    /// signature. The method need not exist yet. Observers hear of a setter in this way.
    ///
    /// ```
    /// use objc_core::prelude::*;
    ///
    /// let object = Id::new(Object::new());
    /// let (sender, sends) = std::sync::mpsc::channel();
    /// let _monitor = object.monitor(sel!(description), move |message| {
    ///     sender.send(message.selector()).unwrap();
    ///     message.proceed()
    /// })?;
    /// let _mock = object.intercept(sel!(description), imp!(|_: &Object| -> String { "?".into() }))?;
    /// assert_eq!(object.description(), "?");
    /// assert_eq!(sends.try_recv(), Ok(sel!(description)));
    /// # Ok::<(), objc_core::MethodError>(())
    /// ```
    ///
    /// # Errors
    /// If the value is not inside an [`Id`](crate::Id), or the object has
    /// [too many](crate::limits::MAX_INTERCEPTIONS) interceptions of the method.
    #[track_caller]
    pub fn monitor(
        &self,
        selector: Sel,
        body: impl for<'a> Fn(Around<'a>) -> Proceeded<'a> + Send + Sync + 'static,
    ) -> Result<Interception, MethodError> {
        self.table().live_class().ok_or(MethodError::Detached)?;
        self.add_to_own_chain(selector, &framed(body), Role::Monitor, |_| Ok(Applies::Always))
    }
}

impl LocalObject {
    /// As [`Object::monitor`], with a closure that need not be `Send` or `Sync`.
    ///
    /// # Errors
    /// As [`Object::monitor`].
    #[track_caller]
    pub fn monitor(
        &self,
        selector: Sel,
        body: impl for<'a> Fn(Around<'a>) -> Proceeded<'a> + 'static,
    ) -> Result<Interception, MethodError> {
        let body = ThreadBound::new(body);
        Object::monitor(self, selector, move |message| {
            body.get().expect("a local object's methods run on its thread")(message)
        })
    }
}
