//! The two ways in which a method is called.
//!
//! - **Natively:** [`Code`] is a Rust function that takes the receiver and then each argument. A
//!   method's body is its own code, so a cached send costs what a `dyn` call costs.
//! - **By frame:** a [`Frame`] points at each argument and at room for the result. Everything off
//!   the fast path uses this, and so is not generic.
//!
//! Either way, the callee owns the arguments from the moment of the call, even if it fails or
//! unwinds.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop, MaybeUninit};
use std::ptr::NonNull;
use std::slice;

use super::signature::Signature;
use super::ty::{Kind, Owned, Type};
use crate::sync::table::Word;

/// The address of a method's body. Identical functions may share one, so it is no identity.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Code(NonNull<()>);

// SAFETY: it is a function pointer.
unsafe impl Send for Code {}
// SAFETY: it is a function pointer.
unsafe impl Sync for Code {}

impl Code {
    /// `None` for null, which stands for a method with no body.
    #[inline(always)]
    pub(crate) const fn new(function: *const ()) -> Option<Self> {
        // SAFETY: `Option<NonNull<()>>` has the layout of a pointer, and `Code` is transparent.
        unsafe { mem::transmute::<*const (), Option<Self>>(function) }
    }

    pub(crate) fn as_ptr(self) -> *const () {
        self.0.as_ptr()
    }
}

impl Word for Code {
    fn into_raw(self) -> NonNull<()> {
        self.0
    }

    #[inline(always)]
    unsafe fn from_raw(raw: NonNull<()>) -> Self {
        Self(raw)
    }
}

/// The arguments of one call, and uninitialised room for its result. It is two words, so that it
/// travels in registers; its signature goes beside it.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    /// A pointer to each argument.
    arguments: *const *mut u8,
    pub(crate) result: *mut u8,
    lifetime: PhantomData<&'a [*mut u8]>,
}

impl<'a> Frame<'a> {
    #[inline(always)]
    pub(crate) fn new(arguments: &'a [*mut u8], result: *mut u8) -> Self {
        Self { arguments: arguments.as_ptr(), result, lifetime: PhantomData }
    }

    /// The same arguments, with other room for the result.
    #[inline(always)]
    pub(crate) fn with_result(self, result: *mut u8) -> Self {
        Self { result, ..self }
    }

    /// # Safety
    /// The frame has this signature.
    #[inline(always)]
    pub(crate) unsafe fn arguments(self, signature: &Signature) -> &'a [*mut u8] {
        // SAFETY: as the caller promised.
        unsafe { slice::from_raw_parts(self.arguments, signature.parameters().len()) }
    }

    /// Calls native code that takes `first` before the arguments.
    ///
    /// # Safety
    /// The frame and the code have this signature, and the arguments are ours.
    #[inline(always)]
    pub(crate) unsafe fn apply(self, signature: &Signature, code: Code, first: *const ()) {
        // SAFETY: as the caller promised.
        unsafe { (signature.apply)(code, first, self) }
    }

    /// Lays `arguments` out in a frame for `call`, and returns the result that it leaves there.
    ///
    /// # Safety
    /// `call` writes an `R` to the frame if it succeeds.
    #[inline(always)]
    pub(crate) unsafe fn scope<A: Arguments, R, E>(
        arguments: A,
        call: impl FnOnce(Frame<'_>) -> Result<(), E>,
    ) -> Result<R, E> {
        let mut arguments = ManuallyDrop::new(arguments);
        let mut result = MaybeUninit::<R>::uninit();
        let pointers = A::pointers(&mut arguments);
        call(Frame::new(pointers.as_ref(), result.as_mut_ptr().cast()))?;
        // SAFETY: `call` succeeded.
        Ok(unsafe { result.assume_init() })
    }
}

/// Calls native code by frame.
pub(crate) type Apply = unsafe fn(Code, *const (), Frame<'_>);

/// # Safety
/// `code` takes `receiver` and `A` and returns `R`, and `frame` is laid out for those.
pub(crate) unsafe fn apply<A: Arguments, R>(code: Code, receiver: *const (), frame: Frame<'_>) {
    // SAFETY: as the caller promised.
    unsafe { frame.result.cast::<R>().write(A::read(frame.arguments).call(code, receiver)) }
}

/// Calls native code, and drops its result.
///
/// # Safety
/// `code` takes `receiver` and `A` and returns `R`.
pub(crate) unsafe fn discard<A: Arguments, R>(receiver: *const (), arguments: A, code: Code) {
    // SAFETY: the code has these types.
    drop(unsafe { arguments.call::<R>(code, receiver) });
}

mod sealed {
    pub trait Sealed {}
    pub trait SealedKinds {}
}

/// A tuple of up to [`MAX_ARGUMENTS`](crate::limits::MAX_ARGUMENTS) message arguments.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of message arguments",
    note = "write the arguments as a tuple: `()`, `(a,)` or `(a, b)`"
)]
pub trait Arguments: Sized + sealed::Sealed {
    /// `(A, (B, ()))`, from which an untyped send takes one type at a time.
    #[doc(hidden)]
    type List;
    /// Every argument described as an owned value.
    #[doc(hidden)]
    type Owned;
    #[doc(hidden)]
    type Pointers: AsRef<[*mut u8]>;

    #[doc(hidden)]
    fn pointers(&mut self) -> Self::Pointers;

    /// The same values in a new tuple. A wide tuple is passed in memory, so a rare call that takes
    /// the first one would have it written out on the common path too.
    #[doc(hidden)]
    fn repack(self) -> Self;

    /// # Safety
    /// Each pointer leads to a live value of its type, which the caller gives up.
    #[doc(hidden)]
    unsafe fn read(pointers: *const *mut u8) -> Self;

    /// # Safety
    /// `code` takes `receiver` and these arguments, and returns an `R`.
    #[doc(hidden)]
    unsafe fn call<R>(self, code: Code, receiver: *const ()) -> R;
}

/// A list of [`Kind`]s in the form `(((), A), B)`, to which an untyped send adds one at a time.
pub trait Kinds: sealed::SealedKinds + 'static {
    /// The tuple of the described types.
    type Erased: Arguments;
    /// Their descriptions.
    const TYPES: &'static [&'static Type];
}

/// A closure from `imp!`, whatever its number of arguments.
pub trait Callable<T, C, A, R> {
    /// Calls the closure with `arguments` spread out.
    fn call(&self, receiver: T, context: C, arguments: A) -> R;

    /// Native code that calls `B::enter`.
    fn code<B: Native<A, R>>() -> Code;
}

/// A native entry point that takes its arguments as a tuple.
pub trait Native<A, R> {
    /// # Safety
    /// `first` is what the body takes before its arguments.
    unsafe fn enter(first: *const (), arguments: A) -> R;
}

macro_rules! cons {
    () => { () };
    ($head:ty $(, $tail:ty)*) => { ($head, cons!($($tail),*)) };
}

macro_rules! snoc {
    ($done:ty;) => { $done };
    ($done:ty; $head:ty $(, $tail:ty)*) => { snoc!(($done, $head); $($tail),*) };
}

macro_rules! tuple {
    ($($T:ident)*) => {
        impl<$($T),*> sealed::Sealed for ($($T,)*) {}

        #[allow(non_snake_case, unused, clippy::unused_unit)]
        impl<$($T),*> Arguments for ($($T,)*) {
            type List = cons!($($T),*);
            type Owned = snoc!((); $(Owned<$T>),*);
            type Pointers = [*mut u8; <[&str]>::len(&[$(stringify!($T)),*])];

            #[inline(always)]
            fn pointers(&mut self) -> Self::Pointers {
                let ($($T,)*) = self;
                [$((&raw mut *$T).cast()),*]
            }

            #[inline(always)]
            fn repack(self) -> Self {
                let ($($T,)*) = self;
                ($($T,)*)
            }

            #[inline(always)]
            unsafe fn read(pointers: *const *mut u8) -> Self {
                // SAFETY: the caller passes one pointer to a live value for each type.
                unsafe {
                    let [$($T),*] = pointers.cast::<Self::Pointers>().read();
                    ($($T.cast::<$T>().read(),)*)
                }
            }

            #[inline(always)]
            unsafe fn call<R>(self, code: Code, receiver: *const ()) -> R {
                let ($($T,)*) = self;
                // SAFETY: the caller vouches for the function's type. Its receiver is a thin
                // reference, which is passed as a thin pointer is.
                unsafe {
                    mem::transmute::<Code, unsafe fn(*const (), $($T),*) -> R>(code)(receiver, $($T),*)
                }
            }
        }

        impl<$($T: Kind),*> sealed::SealedKinds for snoc!((); $($T),*) {}

        impl<$($T: Kind),*> Kinds for snoc!((); $($T),*) {
            type Erased = ($($T::Erased,)*);
            const TYPES: &'static [&'static Type] = &[$($T::TYPE),*];
        }

        #[allow(non_snake_case, clippy::too_many_arguments)]
        impl<F, T, C, R, $($T),*> Callable<T, C, ($($T,)*), R> for F
        where
            F: Fn(T, C, $($T),*) -> R,
        {
            #[inline(always)]
            fn call(&self, receiver: T, context: C, ($($T,)*): ($($T,)*)) -> R {
                self(receiver, context, $($T),*)
            }

            fn code<B: Native<($($T,)*), R>>() -> Code {
                unsafe fn enter<B, R, $($T),*>(receiver: *const (), $($T: $T),*) -> R
                where
                    B: Native<($($T,)*), R>,
                {
                    // SAFETY: the caller vouches for the receiver.
                    unsafe { B::enter(receiver, ($($T,)*)) }
                }
                Code::new(enter::<B, R, $($T),*> as *const ()).expect("a function is not null")
            }
        }
    };
}

macro_rules! tuples {
    () => { tuple!(); };
    ($head:ident $($tail:ident)*) => {
        tuple!($head $($tail)*);
        tuples!($($tail)*);
    };
}

tuples! {
    A1 A2 A3 A4 A5 A6 A7 A8 A9 A10 A11 A12 A13 A14 A15 A16
    A17 A18 A19 A20 A21 A22 A23 A24 A25 A26 A27 A28 A29 A30 A31 A32
}
