//! What `imp!` expands to: an [`Imp`] made from a Rust closure.
//!
//! The closure is generic over its lifetimes, which the macro makes sure of. Here it is named with
//! all of them `'static`, which changes nothing in the compiled code.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use crate::class::Class;
use crate::class::imp::{Body, Imp, Needs, Origin, Original};
use crate::object::heap::whole;
use crate::object::traits::ObjcClass;
use crate::send::chain::{Call, Closure};
use crate::types::abi::{Arguments, Callable, Code, Frame, Native};
use crate::types::selector::Sel;
use crate::types::signature::Signature;
use crate::value::abilities::Abilities;

mod sealed {
    use super::*;

    /// A closure's first parameter: one pointer to the receiver.
    #[diagnostic::on_unimplemented(
        message = "the first parameter of `imp!` is the receiver, and `{Self}` cannot be one",
        note = "write `this: &YourClass` for an instance method, or `class: Class` for a class method"
    )]
    pub trait Recipient: 'static {
        /// `None` for a class method.
        const CLASS: Option<&'static crate::class::descriptor::ClassDescriptor>;
    }

    #[diagnostic::do_not_recommend]
    impl<T: ObjcClass> Recipient for &'static T {
        const CLASS: Option<&'static crate::class::descriptor::ClassDescriptor> =
            Some(T::DESCRIPTOR);
    }

    #[diagnostic::do_not_recommend]
    impl Recipient for Class {
        const CLASS: Option<&'static crate::class::descriptor::ClassDescriptor> = None;
    }

    #[diagnostic::on_unimplemented(
        message = "the first parameter of `imp!` is the receiver, and `{Self}` cannot be one",
        note = "write `this: &YourClass` for an instance method, or `class: Class` for a class method"
    )]
    pub trait IsClass {}

    #[diagnostic::do_not_recommend]
    impl IsClass for Class {}
}
use sealed::Recipient;

/// A closure's hidden parameter. `'c` is the call's, and `'o` the receiver's.
#[derive(Clone, Copy)]
pub struct Context<'c, 'o> {
    /// The call, and the closure's signature.
    call: Option<(&'c Call<'c>, &'static Signature)>,
    receiver: PhantomData<&'o ()>,
}

impl<'c> Context<'c, '_> {
    #[inline(always)]
    fn call(self) -> (&'c Call<'c>, &'static Signature) {
        self.call.expect("`imp!` saw that the closure uses its context")
    }

    /// What `current_selector!` does.
    #[inline]
    pub fn selector(self) -> Sel {
        self.call().0.selector()
    }

    /// What `original!` does.
    ///
    /// # Safety
    /// `A` and `R` are the types of `signature`.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn original<A: Arguments, R>(self, signature: &Signature, arguments: A) -> R {
        let (call, own) = self.call();
        assert!(own == signature, "`original!` belongs to another `imp!`");
        // SAFETY: as the caller promised, and that is the running closure's signature.
        unsafe { call.original(arguments) }
    }
}

/// Which of `imp!`'s inner macros a closure mentions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Uses {
    /// Neither.
    Nothing,
    /// `current_selector!` alone.
    Selector,
    /// `original!`.
    Original,
}

/// Gives a closure the signature `S`, with each inferred lifetime in it made `'static`.
#[inline(always)]
pub fn expect<S: ?Sized + 'static>(_: &mut S) {}

/// Compiles only for [`Class`].
#[inline(always)]
pub fn class_receiver<T: sealed::IsClass>() {}

struct Typed<F, T, A, R>(F, &'static Signature, PhantomData<fn(T, A) -> R>);

impl<F, T, A, R> Closure for Typed<F, T, A, R>
where
    F: Callable<T, Context<'static, 'static>, A, R> + Send + Sync,
    T: Recipient,
    A: Arguments,
{
    unsafe fn call(&self, call: &Call<'_>, frame: Frame<'_>) {
        // SAFETY: the receiver meets the imp's needs, so it is a `T`, and the frame has its types.
        // The closure cannot tell that the lifetimes are not `'static`, and so keeps nothing.
        unsafe {
            let receiver = mem::transmute_copy::<_, T>(&whole(call.receiver()));
            let call = Some((&*ptr::from_ref(call).cast::<Call<'static>>(), self.1));
            let context = Context { call, receiver: PhantomData };
            frame.serve(|arguments| self.0.call(receiver, context, arguments));
        }
    }
}

impl<F, T, A, R> Native<A, R> for Typed<F, T, A, R>
where
    F: Callable<T, Context<'static, 'static>, A, R>,
    T: Recipient,
{
    #[inline(always)]
    unsafe fn enter(receiver: *const (), arguments: A) -> R {
        // SAFETY: `imp` uses this only for a closure with no size, and forgets the one it was given.
        // The caller vouches for the receiver.
        let (closure, receiver) =
            unsafe { (NonNull::<F>::dangling().as_ref(), mem::transmute_copy(&receiver)) };
        closure.call(receiver, Context { call: None, receiver: PhantomData }, arguments)
    }
}

/// Makes an [`Imp`]. One that captures nothing and uses no context is as fast as a compiled method.
///
/// # Safety
/// `signature` is that of the closure, which takes any lifetimes that it leaves open, and any
/// lifetimes of its receiver and its [`Context`].
#[inline]
#[track_caller]
pub unsafe fn imp<T, A, R, F>(
    closure: F,
    signature: &'static Signature,
    uses: Uses,
    abilities: &'static [Abilities],
) -> Imp
where
    F: Callable<T, Context<'static, 'static>, A, R> + Send + Sync + 'static,
    T: Recipient,
    A: Arguments + 'static,
    R: 'static,
{
    let needs = match T::CLASS.map(|descriptor| descriptor.class()) {
        Some(Ok(class)) => Needs::instance_of(class),
        Some(Err(error)) => panic!("{error}"),
        None => Needs::ClassObject,
    };
    abilities.iter().for_each(Abilities::register);
    let is_plain = uses == Uses::Nothing && size_of::<F>() == 0 && !mem::needs_drop::<F>();
    let body = match Code::new(F::code::<Typed<F, T, A, R>>()).filter(|_| is_plain) {
        Some(code) => {
            mem::forget(closure);
            Body::Native(code)
        }
        None => {
            let original =
                if uses == Uses::Original { Original::Unbound } else { Original::Unused };
            Body::Closure(Arc::new(Typed::<F, T, A, R>(closure, signature, PhantomData)), original)
        }
    };
    Imp { signature, needs, body, origin: Origin::Runtime }
}
