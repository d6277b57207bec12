//! Bodies that serve any signature, and see its arguments and its result as [`Value`]s.
//!
//! A value is only a copy, and may be a poor one or a mere [stand-in](crate::Opaque). So the call
//! keeps the real arguments and the original's real results, and passes one of those on wherever the
//! closure hands back the value that it was given for it.
//!
//! 1. An argument goes to the original as often as Rust would allow: a reference with a lifetime of
//!    its own and a `Copy` value any number of times, and anything else once, unless it is cloned.
//! 2. What is made from a value borrows from that value. So it is never a result, nor an argument
//!    whose lifetime is linked to another's.
//! 3. The arguments are locked while the original runs, since it may hold a `&mut` from them.
#![allow(unsafe_code)]

use std::cell::{OnceCell, Ref, RefCell, RefMut};
use std::error::Error;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::{fmt, ptr};

use smallvec::SmallVec;

use crate::class::chain::Body;
use crate::class::imp::{Imp, Needs};
use crate::limits::MAX_ARGUMENTS;
use crate::object::header::Object;
use crate::object::thread_bound::ThreadBound;
use crate::object::threading::Local;
use crate::send::chain::Call;
use crate::send::destination::Destination;
use crate::send::error::{Cause, SendError};
use crate::send::invocation::error::{ArgumentError, unreadable, wrong_type};
use crate::sync::captures::Captures;
use crate::types::abi::Frame;
use crate::types::selector::Sel;
use crate::types::signature::Signature;
use crate::value::Value;
use crate::value::argument::{Argument, ArgumentList};
use crate::value::convert::ValueError;

type BoxedError = Box<dyn Error + Send + Sync>;

/// A message that an [`Imp::dynamic`] body has in hand.
pub struct DynamicCall<'a> {
    call: &'a Call<'a>,
    /// Each has the type of its parameter, and stays in the sender's frame.
    arguments: RefCell<&'a mut [Argument<'a>]>,
    /// The arguments as the closure sees them. Made when first needed.
    values: OnceCell<SmallVec<Value, 4>>,
    /// The results that the closure may still return, oldest first.
    results: RefCell<SmallVec<KeptResult<'a>, 1>>,
    /// Invariant, so that nothing moves between two calls.
    brand: PhantomData<fn(&'a ()) -> &'a ()>,
}

/// A result of the method's type, and what the closure was given for it.
struct KeptResult<'a> {
    /// Vacant if the original failed.
    result: Argument<'a>,
    outcome: Result<Value, SendError>,
    is_from_original: bool,
}

impl KeptResult<'_> {
    /// Whether the closure may yet return this result, and it could not be made again from its value.
    fn is_still_needed(&self) -> bool {
        match &self.outcome {
            Ok(Value::Other(opaque)) => opaque.is_shared(),
            Ok(_) => self.result.ty().borrows() && self.result.ty().drop.is_none(),
            Err(error) => error.returned().is_some_and(|it| it.is_shared()),
        }
    }

    fn was_given_as(&self, outcome: Result<&Value, &SendError>) -> bool {
        let is_same = match (&self.outcome, outcome) {
            (Ok(given), Ok(value)) => given.is_identical_to(value),
            (Err(given), Err(error)) => {
                given.returned().zip(error.returned()).is_some_and(|(a, b)| a.is_clone_of(b))
            }
            _ => false,
        };
        is_same && self.result.is_live()
    }
}

impl<'a> DynamicCall<'a> {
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

    /// The method's signature.
    #[inline]
    pub fn signature(&self) -> &'static Signature {
        self.call.signature()
    }

    /// The arguments. One that cannot be a value, such as a `&mut Event`, is a
    /// [stand-in](crate::Opaque) that [`original`](Self::original) takes in its place.
    ///
    /// # Panics
    /// If this is the first use, and the arguments are [in use](Self::typed_arguments).
    #[inline]
    pub fn arguments(&self) -> &[Value] {
        self.values.get_or_init(|| values_of(&self.typed_arguments()))
    }

    /// The arguments in their Rust types, with nothing copied. Drop the guard before calling the
    /// original.
    ///
    /// # Panics
    /// While the original runs, or a guard from [`argument_mut`](Self::argument_mut) lives.
    #[inline]
    pub fn typed_arguments(&self) -> Ref<'_, [Argument<'a>]> {
        let arguments = self.arguments.try_borrow();
        Ref::map(arguments.unwrap_or_else(|_| panic!("{}", ArgumentError::InUse)), |it| &**it)
    }

    /// What the argument at `index`, which is a `&mut T`, points to. Drop the guard before calling
    /// the original.
    ///
    /// # Errors
    /// If there is no such argument, it has another type, or the arguments are in use.
    pub fn argument_mut<T: ?Sized + 'static>(
        &self,
        index: usize,
    ) -> Result<RefMut<'_, T>, ArgumentError> {
        RefMut::filter_map(self.lock_argument(index)?, Argument::get_mut)
            .map_err(|argument| wrong_type::<&mut T>(argument.ty()))
    }

    /// Moves the owned argument at `index` out.
    ///
    /// # Errors
    /// If there is no such argument, it has another type, or it is used up or in use.
    pub fn take_argument<T: 'static>(&self, index: usize) -> Result<T, ArgumentError> {
        let mut argument = self.lock_argument(index)?;
        argument.take().ok_or_else(|| unreadable::<T>(&argument))
    }

    fn lock_argument(&self, index: usize) -> Result<RefMut<'_, Argument<'a>>, ArgumentError> {
        let arguments = self.arguments.try_borrow_mut().map_err(|_| ArgumentError::InUse)?;
        self.values.get_or_init(|| values_of(&arguments));
        RefMut::filter_map(arguments, |it| it.get_mut(index))
            .map_err(|all| ArgumentError::OutOfRange { index, count: all.len() })
    }

    /// Calls the next in line, as [`original!`](crate::original) does, with each value converted to
    /// its parameter's type. A method that returns a `Result` gives its `Ok` value.
    ///
    /// A value from [`arguments`](Self::arguments) passes the real argument on. If the closure
    /// returns what this returns, `Ok` or `Err`, the sender gets the real result.
    ///
    /// # Errors
    /// If there is no original, or it fails or [returns `Err`](SendError::returned). Also, before it
    /// runs, if a value does not fit, or an argument that is not `Clone` has been used up.
    pub fn original(&self, arguments: &[Value]) -> Result<Value, SendError> {
        self.call_original(Some(arguments))
    }

    /// As [`original`](Self::original), with the arguments that were sent.
    ///
    /// # Errors
    /// As [`original`](Self::original).
    pub fn proceed(&self) -> Result<Value, SendError> {
        self.call_original(None)
    }

    /// What the original gave when it last ran; `None` if it has not run, or has panicked.
    ///
    /// So `call.last_outcome().unwrap_or_else(|| call.proceed())` finishes the call as if this body
    /// were not there, and runs nothing twice.
    pub fn last_outcome(&self) -> Option<Result<Value, SendError>> {
        let results = self.results.borrow();
        Some(results.iter().rfind(|it| it.is_from_original)?.outcome.clone())
    }

    /// Lends `read` the original's last result, in its Rust type.
    ///
    /// # Errors
    /// If there is none, or it is no `T` or `&T`.
    pub fn with_result<T: ?Sized + 'static, R>(
        &self,
        read: impl FnOnce(&T) -> R,
    ) -> Result<R, ArgumentError> {
        let results = self.results.borrow();
        let last = results.iter().rfind(|it| it.is_from_original).filter(|it| it.result.is_live());
        let result = &last.ok_or(ArgumentError::NoResult)?.result;
        result.get().map(read).ok_or_else(|| wrong_type::<T>(result.ty()))
    }

    /// A stand-in for `result`, which the closure returns to give the sender exactly that. It serves
    /// for what no value can say, such as an `Err` or a type that is not `Clone`.
    ///
    /// # Errors
    /// If `T` is not the method's result type.
    pub fn typed_result<T: 'static>(&self, result: T) -> Result<Value, ArgumentError> {
        let wanted = self.signature().result();
        if !wanted.is::<T>() {
            return Err(wrong_type::<T>(wanted));
        }
        let mut results = self.results.try_borrow_mut().map_err(|_| ArgumentError::InUse)?;
        let stand_in = Value::stand_in(wanted);
        let (result, outcome) = (Argument::new(result), Ok(stand_in.clone()));
        results.push(KeptResult { result, outcome, is_from_original: false });
        Ok(stand_in)
    }

    /// Checks that the closure may return `value`, while it can still do something else.
    ///
    /// # Errors
    /// If returning it would make the send fail.
    #[inline]
    pub fn check_result(&self, value: &Value) -> Result<(), ValueError> {
        if self.results.borrow().iter().any(|it| it.was_given_as(Ok(value))) {
            return Ok(());
        }
        value.write_result(&mut Argument::vacant(self.signature().result()))
    }

    #[cold]
    fn error(&self, cause: Cause) -> SendError {
        SendError::new(Destination::of(self.receiver()), self.selector(), cause)
    }

    /// Calls the original with `values`, or else with the arguments that were sent.
    #[inline]
    fn call_original(&self, values: Option<&[Value]>) -> Result<Value, SendError> {
        let signature = self.signature();
        let count = signature.parameters().len();
        if let Some(values) = values.filter(|it| it.len() != count) {
            return Err(self.error(Cause::Count { declared: signature, given: values.len() }));
        }
        let (Ok(mut sent), Ok(())) =
            (self.arguments.try_borrow_mut(), self.results.try_borrow_mut().map(drop))
        else {
            return Err(self.error(Cause::InUse));
        };

        let mut made = ArgumentList::new();
        let mut sources = SmallVec::<Source, 8>::new();
        for index in 0..count {
            let value = values.map(|it| &it[index]);
            let source = self.prepare(index, value, &sent, &sources, &mut made);
            sources.push(source.map_err(|cause| self.error(cause))?);
        }
        self.forget_unneeded_results();

        let mut result = Argument::vacant(signature.result());
        let mut places = [const { MaybeUninit::<*mut u8>::uninit() }; MAX_ARGUMENTS];
        let places = &mut places[..count];
        for (place, &source) in places.iter_mut().zip(&sources) {
            place.write(match source {
                Source::Sent(index) => sent[index].pass(),
                Source::Made(index) => made.0[index].pass(),
            });
        }
        // SAFETY: each place has been written, and leads to a different argument of its parameter's
        // type that `prepare` found fit to pass. Those that are owned have been given away. On
        // success the room holds a result, which borrows from nothing in `made`.
        let ran = unsafe {
            let frame = Frame::new(places.assume_init_ref(), result.as_mut_ptr());
            self.call.run_next(frame).inspect(|()| result.assume_filled())
        };
        drop(sent);

        let outcome =
            ran.and_then(|()| result.peek_outcome().map_err(|it| self.error(Cause::Failed(it))));
        let kept = KeptResult { result, outcome: outcome.clone(), is_from_original: true };
        self.results.borrow_mut().push(kept);
        outcome
    }

    /// Finds or makes the argument for the parameter at `index`. `value` is `None` for the argument
    /// that was sent, and `earlier` are the sources of the parameters before it.
    #[inline]
    fn prepare<'v>(
        &'v self,
        index: usize,
        value: Option<&'v Value>,
        sent: &[Argument<'a>],
        earlier: &[Source],
        made: &mut ArgumentList<'v>,
    ) -> Result<Source, Cause> {
        let ty = sent[index].ty();
        let is_linked = self.signature().is_linked() && ty.borrows() && !ty.reborrows;
        let mut make = |argument| {
            made.0.push(argument);
            Ok(Source::Made(made.0.len() - 1))
        };
        let sent_index = value.map_or(Some(index), |value| self.find_sent(index, value, sent));
        if let Some(from) = sent_index {
            let is_free = sent[from].is_available() && !earlier.contains(&Source::Sent(from));
            if is_free && sent[from].stays_available() {
                return Ok(Source::Sent(from));
            }
            if let Some(clone) = sent[from].try_clone() {
                return make(clone);
            }
            if is_free {
                self.values.get_or_init(|| values_of(sent));
                return Ok(Source::Sent(from));
            }
        }
        if is_linked {
            return Err(if sent_index.is_some() {
                Cause::UsedUp { index }
            } else {
                Cause::Linked { index }
            });
        }
        let value = value.unwrap_or_else(|| &self.values.get_or_init(|| values_of(sent))[index]);
        match value.to_argument(ty) {
            Ok(argument) => make(argument),
            Err(_) if sent_index.is_some() => Err(Cause::UsedUp { index }),
            Err(reason) => Err(Cause::unfit(Some(index), reason)),
        }
    }

    /// The argument that the closure was given as `value`, if that may be passed at `index`.
    #[inline]
    fn find_sent(&self, index: usize, value: &Value, sent: &[Argument<'a>]) -> Option<usize> {
        let given = self.values.get()?;
        if given[index].is_identical_to(value) {
            return Some(index);
        }
        // Only a stand-in need be followed to another position, as anything else converts.
        if self.signature().is_linked() || !matches!(value, Value::Other(_)) {
            return None;
        }
        let from = given.iter().position(|it| it.is_identical_to(value))?;
        (sent[from].ty() == sent[index].ty()).then_some(from)
    }

    /// An earlier result may be a lock's guard, which the original is about to take again.
    #[inline]
    fn forget_unneeded_results(&self) {
        if self.results.borrow().is_empty() {
            return;
        }
        // Taken out, since dropping a result runs user code.
        let earlier = self.results.take();
        let mut needed = SmallVec::<KeptResult<'a>, 1>::new();
        for kept in earlier.into_iter().filter(KeptResult::is_still_needed) {
            if !needed.iter().any(|it| it.was_given_as(kept.outcome.as_ref())) {
                needed.push(KeptResult { is_from_original: false, ..kept });
            }
        }
        self.results.replace(needed);
    }

    /// Turns what the closure returned into the method's result, in the vacant `room`.
    #[inline]
    fn finish(
        &mut self,
        returned: &Result<Value, BoxedError>,
        room: &mut Argument<'a>,
    ) -> Result<bool, SendError> {
        let outcome = match returned {
            Ok(value) => Ok(value),
            Err(error) if let Some(error) = error.downcast_ref() => Err(error),
            Err(_) => return Ok(false),
        };
        if let Some(kept) = self.results.get_mut().iter_mut().rfind(|it| it.was_given_as(outcome)) {
            // SAFETY: the result is live and has the room's type. A method or `Argument::new` made
            // it, so it is not lent, and lasts for as long as the sender expects.
            unsafe { room.fill_from(&mut kept.result) };
            return Ok(true);
        }
        let Ok(value) = outcome else { return Ok(false) };
        value.write_result(room).map_err(|reason| self.error(Cause::unfit(None, reason)))?;
        Ok(true)
    }
}

/// Where an argument for the original is.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// At this index of the arguments that were sent.
    Sent(usize),
    /// At this index of those that were cloned or converted.
    Made(usize),
}

#[inline]
fn values_of(arguments: &[Argument<'_>]) -> SmallVec<Value, 4> {
    arguments.iter().map(Argument::to_value_or_stand_in).collect()
}

impl fmt::Debug for DynamicCall<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DynamicCall({} {})", self.selector(), self.signature())
    }
}

type Closure = Box<dyn Fn(&DynamicCall<'_>) -> Result<Value, BoxedError> + Send + Sync>;

/// # Safety
/// `call` is the address of a call at a node whose captures are a [`Closure`]. The frame has the
/// call's signature, and nothing else owns its arguments.
unsafe fn enter(call: *const (), frame: Frame<'_>) -> Result<(), BoxedError> {
    // SAFETY: the node's captures are a `Closure`, and the call lasts until this returns.
    let (call, body) = unsafe { Call::entered::<Closure>(call) };
    // Declared first, so that the result is dropped if dropping anything else panics.
    // SAFETY: the frame has room for a result of this type, which only this function writes to.
    let mut room = unsafe { Argument::vacant_at(call.signature().result(), frame.result) };
    {
        let mut list = ArgumentList::new();
        // SAFETY: the frame has this signature and outlasts the list. The body takes any lifetime,
        // so it cannot tell that the list is borrowed for less than its arguments last.
        let arguments = unsafe {
            list.adopt(call.signature(), frame);
            &mut *ptr::slice_from_raw_parts_mut(list.0.as_mut_ptr().cast(), list.0.len())
        };
        let mut dynamic = DynamicCall {
            call,
            arguments: RefCell::new(arguments),
            values: OnceCell::new(),
            results: RefCell::default(),
            brand: PhantomData,
        };
        let returned = body(&dynamic);
        if !dynamic.finish(&returned, &mut room)? {
            return Err(returned.expect_err("a value is a result, or does not fit"));
        }
    }
    room.give_away();
    Ok(())
}

impl Imp {
    /// A body for a method whose signature is known only at run time. It gets the arguments as
    /// [`Value`]s, may call the original any number of times, and returns the result as one.
    ///
    /// ```
    /// use objc_core::prelude::*;
    ///
    /// #[objc_class]
    /// #[derive(Default)]
    /// struct Player { base: Object }
    ///
    /// #[objc_methods]
    /// impl Player {
    ///     pub fn damage(&self, points: u32) -> u32 { 100 - points }
    /// }
    ///
    /// let method = Class::of::<Player>().method(sel!(damage:)).unwrap();
    /// let halve = Imp::dynamic(method.signature(), |call| {
    ///     let points: u32 = call.arguments()[0].to()?;
    ///     Ok(call.original(&[(points / 2).into()])?)
    /// });
    /// let _guard = Class::of::<Player>().intercept(sel!(damage:), halve)?;
    /// assert_eq!(Id::new(Player::default()).damage(40), 80);
    /// # Ok::<(), objc_core::MethodError>(())
    /// ```
    ///
    /// If the closure returns an error, or a value that does not fit, the send fails with a
    /// [`SendError`] that has that as its source. For a method that returns a `Result` the value is
    /// the `Ok`, and for one that returns nothing it is ignored. A result that borrows can only be
    /// nil, or one that the original gave.
    ///
    /// With [`Signature::untyped`], this makes a method that has no Rust signature at all.
    pub fn dynamic<F>(signature: &'static Signature, body: F) -> Self
    where
        F: Fn(&DynamicCall<'_>) -> Result<Value, Box<dyn Error + Send + Sync>>,
        F: Send + Sync + 'static,
    {
        let closure: Closure = Box::new(body);
        let body = Body::Framed(enter, Captures::new(closure));
        Self { uses_original: true, ..Self::new(signature, Needs::Nothing, body) }
    }

    /// As [`dynamic`](Self::dynamic), with a closure that need not be `Send` or `Sync`.
    pub fn dynamic_local<F>(signature: &'static Signature, body: F) -> Imp<Local>
    where
        F: Fn(&DynamicCall<'_>) -> Result<Value, Box<dyn Error + Send + Sync>> + 'static,
    {
        let body = ThreadBound::new(body);
        let imp = Self::dynamic(signature, move |call| {
            body.get().expect("a local body is installed only where its thread alone runs it")(call)
        });
        imp.retyped()
    }
}
