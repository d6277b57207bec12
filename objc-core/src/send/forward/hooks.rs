//! The hooks behind [`Resolve`] and [`Forward`]: their typed selectors, how the runtime sends them,
//! and how an `impl` declares them.
//!
//! A hook whose own method has been removed is skipped, since asking about that miss would never end.
#![allow(unsafe_code)]

use super::traits::{Forward, Resolve, handles_nothing, resolves_nothing};
use crate::class::Class;
use crate::class::cache::Found;
use crate::class::descriptor::{Declaration, Hooks};
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::object::id::Id;
use crate::send::chain::Sent;
use crate::send::destination::Destination;
use crate::send::error::{Cause, SendError};
use crate::send::invocation::Invocation;
use crate::types::abi::{Arguments, Frame};
use crate::types::selector::Sel;
use crate::types::signature::{Signature, TypedSel, signature};
use crate::types::source::{About, Visibility};
use crate::types::ty::{Owned, Written};
use crate::value::type_ops::Probe;

const RESOLVER: &Signature = Signature::owned::<(Sel,), bool>();
const HANDLER: &Signature = {
    type Parameter = Written<fn(&mut Invocation<'_>), &'static mut Invocation<'static>, true>;
    // SAFETY: the parameter is paired with its own `fn` type, and names no lifetime.
    unsafe { signature::<((), Parameter), Owned<()>>() }
};

static RESOLVE_INSTANCE_METHOD: TypedSel = TypedSel::new("resolve_instance_method:", RESOLVER);
static RESOLVE_CLASS_METHOD: TypedSel = TypedSel::new("resolve_class_method:", RESOLVER);
static FORWARDING_TARGET: TypedSel =
    TypedSel::new("forwarding_target:", Signature::owned::<(Sel,), Option<Id<Object>>>());
static FORWARD_INVOCATION: TypedSel = TypedSel::new("forward_invocation:", HANDLER);
static DOES_NOT_RECOGNIZE: TypedSel =
    TypedSel::new("does_not_recognize:", Signature::owned::<(Sel,), ()>());

impl Class {
    /// False if the resolvers for this class's instances are known to be a root's own.
    #[inline(always)]
    pub(super) fn may_have_resolver(self) -> bool {
        let may_resolve = |class: Self, hook: &'static TypedSel| {
            !Object::table(&class).codes.get(hook.address()).is_some_and(resolves_nothing)
        };
        if self.is_metaclass() {
            may_resolve(self.instance_side(), &RESOLVE_CLASS_METHOD)
                || may_resolve(self.root(), &RESOLVE_INSTANCE_METHOD)
        } else {
            may_resolve(self, &RESOLVE_INSTANCE_METHOD)
        }
    }
}

impl Destination<'_> {
    #[inline]
    pub(super) fn resolve_instance_method(self, selector: Sel) -> Option<bool> {
        // SAFETY: these are the hook's types.
        unsafe { self.ask(&RESOLVE_INSTANCE_METHOD, (selector,)) }
    }

    #[inline]
    pub(super) fn resolve_class_method(self, selector: Sel) -> Option<bool> {
        // SAFETY: these are the hook's types.
        unsafe { self.ask(&RESOLVE_CLASS_METHOD, (selector,)) }
    }

    #[inline]
    pub(super) fn forwarding_target(self, selector: Sel) -> Option<Id<Object>> {
        // SAFETY: these are the hook's types.
        unsafe { self.ask::<_, Option<Id<Object>>>(&FORWARDING_TARGET, (selector,))? }
    }

    /// Whether the handler is known to be a root's own, which only [rejects](Self::reject).
    #[inline]
    pub(super) fn has_no_handler(self) -> bool {
        self.cached_code(&FORWARD_INVOCATION).is_some_and(handles_nothing)
    }

    /// Tells the receiver that nothing has taken the message, and returns the error for its sender.
    pub(in crate::send) fn reject(self, selector: Sel) -> SendError {
        Self::of(self.receiver()).does_not_recognize(selector);
        SendError::unrecognized(self, selector, Cause::Unrecognized)
    }

    /// With no handler, nothing recognizes the message.
    #[inline]
    pub(in crate::send) fn forward_invocation(self, invocation: &mut Invocation<'_>) {
        // SAFETY: these are the hook's types.
        if unsafe { self.ask::<_, ()>(&FORWARD_INVOCATION, (&mut *invocation,)) }.is_none() {
            invocation.reject(self.receiver());
        }
    }

    pub(super) fn does_not_recognize(self, selector: Sel) {
        // SAFETY: these are the hook's types.
        unsafe { self.ask::<_, ()>(&DOES_NOT_RECOGNIZE, (selector,)) };
    }

    /// Sends one hook, if there is a method for it.
    ///
    /// # Safety
    /// `A` and `R` are the types of the typed selector's signature.
    #[inline]
    unsafe fn ask<A: Arguments, R>(self, hook: &'static TypedSel, arguments: A) -> Option<R> {
        // SAFETY: `A` and `R` are the hook's types, and cached code takes those.
        unsafe {
            match self.cached_code(hook) {
                Some(code) => Some(arguments.call(code, whole(self.receiver()).cast())),
                None => self.ask_uncached(hook, arguments),
            }
        }
    }

    /// # Safety
    /// As for [`ask`](Self::ask).
    #[inline(never)]
    unsafe fn ask_uncached<A: Arguments, R>(
        self,
        hook: &'static TypedSel,
        arguments: A,
    ) -> Option<R> {
        let selector = self.selector_of(hook);
        let Ok(Found::Callee(callee)) = self.look_up(hook, selector) else { return None };
        let sent = Sent { typed: hook, selector, sent_as: selector };
        // SAFETY: the callee was found here for the hook's types, which the frame has.
        let call = |frame: Frame<'_>| unsafe { callee.call(self, &sent, frame) };
        // SAFETY: a callee leaves a result in the frame if it succeeds.
        unsafe { Frame::scope(arguments, call) }.ok()
    }
}

/// Declares the trait's method `$name` as the message `$typed selector`.
macro_rules! hook {
    ($class:ident :: $name:ident, $hook:ident, $parameter:literal, $flags:expr) => {{
        let about = About {
            name: stringify!($name),
            visibility: Visibility::Public,
            doc: "From the class's `impl Resolve` or `impl Forward`.",
            source: $class::DESCRIPTOR.parts.about.source,
        };
        let (hook, code) = (TypedSel::new($hook.name, $hook.signature), $class::$name as *const ());
        // SAFETY: the trait gives the method the typed selector's signature, and a receiver that matches the
        // flags. `#[objc_class]` registers it for the implementing class.
        unsafe { Declaration::new(hook, code, about, &[$parameter], $flags) }
    }};
}

const CLASS_SIDE: u8 =
    Declaration::CLASS_METHOD | Declaration::CUSTOM_SELECTOR | Declaration::SENDS_TO_SUPER;

fn resolve_methods<T: Resolve>() -> Vec<Declaration> {
    vec![
        hook!(T::resolve_instance_method, RESOLVE_INSTANCE_METHOD, "selector", CLASS_SIDE),
        hook!(T::resolve_class_method, RESOLVE_CLASS_METHOD, "selector", CLASS_SIDE),
    ]
}

fn forward_methods<T: Forward>() -> Vec<Declaration> {
    vec![
        hook!(T::forwarding_target, FORWARDING_TARGET, "selector", 0),
        hook!(T::forward_invocation, FORWARD_INVOCATION, "invocation", 0),
        hook!(T::does_not_recognize, DOES_NOT_RECOGNIZE, "selector", 0),
        hook!(T::class_forwarding_target, FORWARDING_TARGET, "selector", CLASS_SIDE),
        hook!(T::class_forward_invocation, FORWARD_INVOCATION, "invocation", CLASS_SIDE),
        hook!(T::class_does_not_recognize, DOES_NOT_RECOGNIZE, "selector", CLASS_SIDE),
    ]
}

#[allow(missing_docs)]
impl<T: Resolve> Probe<T> {
    pub const RESOLVE: Option<Hooks> = Some(resolve_methods::<T>);
}

#[allow(missing_docs)]
impl<T: Forward> Probe<T> {
    pub const FORWARD: Option<Hooks> = Some(forward_methods::<T>);
}
