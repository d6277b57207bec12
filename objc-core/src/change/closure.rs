//! What `imp!` and `#[wraps]` expand to: a body made from a Rust closure.
//!
//! The closure is generic over its lifetimes, which the macro makes sure of. Here it is named with
//! all of them `'static`, which changes nothing in the compiled code.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem;
use std::ptr::NonNull;

use crate::class::Class;
use crate::class::chain::Body;
use crate::class::descriptor::ClassDescriptor;
use crate::class::imp::{Imp, Needs};
use crate::class::wrapper::{NextCode, PlainForm, Wrapper};
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::object::thread_bound::ThreadBound;
use crate::object::threading::{Local, Shared, Threading};
use crate::object::traits::ObjcClass;
use crate::send::chain::Call;
use crate::send::fast::Panic;
use crate::sync::captures::Captures;
use crate::types::abi::{Arguments, Callable, Native};
use crate::types::selector::Sel;
use crate::types::signature::Signature;
use crate::value::type_ops::{TypeOps, register_declared};

mod sealed {
    use super::*;

    /// A closure's first parameter: one pointer to the receiver.
    #[diagnostic::on_unimplemented(
        message = "the first parameter of `imp!` is the receiver, and `{Self}` cannot be one",
        note = "write `this: &YourClass` for an instance method, or `class: Class` for a class method"
    )]
    pub trait Recipient: 'static {
        /// `None` for a class method.
        const CLASS: Option<&'static ClassDescriptor>;
    }

    #[diagnostic::do_not_recommend]
    impl<T: ObjcClass> Recipient for &'static T {
        const CLASS: Option<&'static ClassDescriptor> = Some(T::DESCRIPTOR);
    }

    #[diagnostic::do_not_recommend]
    impl Recipient for Class {
        const CLASS: Option<&'static ClassDescriptor> = None;
    }
}
use sealed::Recipient;

/// A closure's hidden parameter. `'c` is the call's, and `'o` the receiver's. `S` is the closure's
/// signature as a function type, which keeps one closure's `original!` from another's call.
pub struct Context<'c, 'o, S> {
    call: Option<&'c Call<'c>>,
    types: PhantomData<(&'o (), Invariant<S>)>,
}

type Invariant<T> = fn(T) -> T;

impl<S> Clone for Context<'_, '_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Context<'_, '_, S> {}

impl<'c, S: 'static> Context<'c, '_, S> {
    #[inline(always)]
    fn call(self) -> &'c Call<'c> {
        self.call.expect("`imp!` saw that the closure uses its context")
    }

    /// What `current_selector!` does.
    #[inline]
    pub fn selector(self) -> Sel {
        self.call().selector()
    }

    /// What `original!` does.
    ///
    /// # Safety
    /// `A` and `R` are the types of `S`.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn original<A: Arguments, R>(self, arguments: A) -> R {
        // SAFETY: `S` is the running closure's signature, and so the call's.
        unsafe { self.call().invoke_next::<Panic, A, R>(arguments) }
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

/// A closure that may be the body of an `Imp<K>`.
#[diagnostic::on_unimplemented(
    message = "this body may run on any thread, so what it captures must be `Send + Sync`",
    label = "captures something that is not",
    note = "an interception of a local object, or one made with `intercept_on_this_thread`, may capture anything",
    note = "otherwise, for `Rc` use `Arc`, and for `Cell` or `RefCell` use `Ivar` or `Mutex`"
)]
pub trait ClosureOf<K>: Sized + 'static {
    /// The closure, in the form in which a chain holds it.
    type Held: Send + Sync + 'static;

    /// Wraps it.
    fn hold(self) -> Self::Held;

    /// Unwraps it.
    fn get(held: &Self::Held) -> &Self;
}

#[diagnostic::do_not_recommend]
impl<F: Send + Sync + 'static> ClosureOf<Shared> for F {
    type Held = F;

    #[inline(always)]
    fn hold(self) -> F {
        self
    }

    #[inline(always)]
    fn get(held: &F) -> &F {
        held
    }
}

#[diagnostic::do_not_recommend]
impl<F: 'static> ClosureOf<Local> for F {
    type Held = ThreadBound<F>;

    fn hold(self) -> ThreadBound<F> {
        ThreadBound::new(self)
    }

    #[inline(always)]
    fn get(held: &ThreadBound<F>) -> &F {
        held.get().expect("a local body is installed only where its thread alone runs it")
    }
}

/// Lets the place where an `imp!` is used choose its threading. The macro passes an integer literal:
/// a place that takes only `Imp<Shared>` makes that a `u8`, and one that takes either leaves it an `i32`.
pub trait Chooses<K> {}

impl Chooses<Shared> for u8 {}
impl Chooses<Local> for i32 {}

/// The entry of a closure `F` with the receiver `T`: as a method's body if it `IS_PLAIN`, and
/// otherwise as a [`Body::Closure`].
struct Enter<F, K, T, S, const IS_PLAIN: bool>(PhantomData<(F, K, T, S)>);

impl<F, K, T, S, A, R, const IS_PLAIN: bool> Native<A, R> for Enter<F, K, T, S, IS_PLAIN>
where
    F: Callable<T, Context<'static, 'static, S>, A, R> + ClosureOf<K>,
    T: Recipient,
{
    #[inline(always)]
    unsafe fn enter(first: *const (), arguments: A) -> R {
        // SAFETY: a plain closure has no size, and `imp` forgets the one that it was given. The
        // receiver meets the imp's needs, so it is a `T`. The closure cannot tell that the lifetimes
        // are not `'static`, and so keeps nothing.
        let (closure, receiver, call) = unsafe {
            if IS_PLAIN {
                (NonNull::<F>::dangling().as_ref(), mem::transmute_copy(&first), None)
            } else {
                let (call, held) = Call::entered::<F::Held>(first);
                (F::get(held), mem::transmute_copy(&whole(call.receiver())), Some(call))
            }
        };
        closure.call(receiver, Context { call, types: PhantomData }, arguments)
    }
}

/// Makes an [`Imp`]. One that captures nothing and uses no context is as fast as a compiled method.
///
/// # Safety
/// `signature` and `S` are those of the closure, which takes any lifetimes that it leaves open, and any
/// lifetimes of its receiver and its [`Context`].
#[inline]
#[track_caller]
pub unsafe fn imp<T, A, R, S, F, K>(
    closure: F,
    signature: &'static Signature,
    uses: Uses,
    type_ops: &'static [TypeOps],
    _: impl Chooses<K>,
) -> Imp<K>
where
    F: Callable<T, Context<'static, 'static, S>, A, R> + ClosureOf<K>,
    K: Threading,
    T: Recipient,
    A: Arguments + 'static,
    R: 'static,
    S: 'static,
{
    let needs = match T::CLASS.map(|descriptor| descriptor.class()) {
        Some(Ok(class)) => Needs::instance_of(class),
        Some(Err(error)) => panic!("{error}"),
        None => Needs::ClassObject,
    };
    register_declared(type_ops);
    let body = body_of::<T, A, R, S, F, K>(closure, uses);
    Imp { uses_original: uses == Uses::Original, ..Imp::new(signature, needs, body) }.retyped()
}

#[inline]
fn body_of<T, A, R, S, F, K>(closure: F, uses: Uses) -> Body
where
    F: Callable<T, Context<'static, 'static, S>, A, R> + ClosureOf<K>,
    T: Recipient,
{
    let has_no_state = const { size_of::<F>() == 0 && !mem::needs_drop::<F>() };
    if has_no_state && uses == Uses::Nothing {
        mem::forget(closure);
        Body::Native(F::code::<Enter<F, K, T, S, true>>())
    } else {
        Body::Closure(F::code::<Enter<F, K, T, S, false>>(), Captures::new(closure.hold()))
    }
}

/// One of the [two forms](crate::class::wrapper) of a `#[wraps]` method.
pub struct WrapperForm {
    signature: &'static Signature,
    body: Body,
}

/// As [`imp`], for start-up, when there are no classes yet. The block registers the `TypeOps`.
///
/// # Safety
/// As for [`imp`].
pub unsafe fn wrapper_form<T, A, R, S, F>(
    closure: F,
    signature: &'static Signature,
    uses: Uses,
    _: &'static [TypeOps],
) -> WrapperForm
where
    F: Callable<T, Context<'static, 'static, S>, A, R> + Send + Sync + 'static,
    T: Recipient,
    S: 'static,
{
    WrapperForm { signature, body: body_of::<T, A, R, S, F, Shared>(closure, uses) }
}

/// Puts the two forms of a `#[wraps]` method together.
///
/// # Safety
/// Both take a [`Class`] if it `is_class_method`, and otherwise a reference to the class of the block
/// that it is registered in. `next` belongs to no other wrapper, and only `plain` calls it.
pub unsafe fn wrapper(
    selector: &'static str,
    is_class_method: bool,
    chained: WrapperForm,
    plain: WrapperForm,
    next: &'static NextCode,
) -> Wrapper {
    let WrapperForm { signature, body: chained } = chained;
    assert!(signature == plain.signature, "both forms of a wrapper have the same types");
    let Body::Native(code) = plain.body else { unreachable!("the plain form captures nothing") };
    Wrapper { selector, is_class_method, signature, chained, plain: PlainForm { code, next } }
}

impl NextCode {
    /// What `original!` does in the plain form of a wrapper.
    ///
    /// # Safety
    /// `A` and `R` are the types of this cell's wrapper, and `receiver` is what its plain form got.
    #[inline(always)]
    pub unsafe fn call<A: Arguments, R>(&self, receiver: &Object, arguments: A) -> R {
        let code = self.0.get().expect("the cell is filled before the plain form can be reached");
        // SAFETY: the code came from behind the wrapper in its method's chain, so it has the wrapper's
        // signature and takes every receiver that reaches the wrapper.
        unsafe { arguments.call(code, whole(receiver).cast()) }
    }
}
