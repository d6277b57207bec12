//! The messages behind [`Resolve`] and [`Forward`]: their keys, how the runtime sends them, and how
//! an `impl` declares them.
//!
//! A stage whose own method has been removed is skipped, since asking about that miss would never
//! end.
#![allow(unsafe_code)]

use super::fast::Target;
use super::hooks::{Forward, Resolve, resolves_nothing};
use super::invocation::Invocation;
use crate::class::Class;
use crate::class::descriptor::Declaration;
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::object::id::Id;
use crate::types::abi::{Arguments, Frame};
use crate::types::selector::Sel;
use crate::types::signature::{Key, Signature, signature};
use crate::types::source::{About, Visibility};
use crate::types::ty::{Owned, Written};

const RESOLVER: &Signature = Signature::owned::<(Sel,), bool>();
const HANDLER: &Signature = {
    type Parameter = Written<fn(&mut Invocation<'_>), &'static mut Invocation<'static>, true>;
    // SAFETY: the parameter is paired with its own `fn` type, and names no lifetime.
    unsafe { signature::<((), Parameter), Owned<()>>() }
};

static RESOLVE_INSTANCE_METHOD: Key = Key::new("resolve_instance_method:", RESOLVER);
static RESOLVE_CLASS_METHOD: Key = Key::new("resolve_class_method:", RESOLVER);
static FORWARDING_TARGET: Key =
    Key::new("forwarding_target:", Signature::owned::<(Sel,), Option<Id<Object>>>());
static FORWARD_INVOCATION: Key = Key::new("forward_invocation:", HANDLER);
static DOES_NOT_RECOGNIZE: Key = Key::new("does_not_recognize:", Signature::owned::<(Sel,), ()>());

impl Class {
    /// Whether the resolver for this class's instances is known to be a root's own.
    #[inline]
    pub(super) fn has_no_resolver(self) -> bool {
        let key =
            if self.is_metaclass() { &RESOLVE_CLASS_METHOD } else { &RESOLVE_INSTANCE_METHOD };
        Object::isa(&self.instance_side()).codes.get(key.address()).is_some_and(resolves_nothing)
    }
}

impl Target<'_> {
    #[inline]
    pub(super) fn resolve_instance_method(self, selector: Sel) -> Option<bool> {
        // SAFETY: these are the key's types.
        unsafe { self.ask(&RESOLVE_INSTANCE_METHOD, (selector,)) }
    }

    #[inline]
    pub(super) fn resolve_class_method(self, selector: Sel) -> Option<bool> {
        // SAFETY: these are the key's types.
        unsafe { self.ask(&RESOLVE_CLASS_METHOD, (selector,)) }
    }

    #[inline]
    pub(super) fn forwarding_target(self, selector: Sel) -> Option<Id<Object>> {
        // SAFETY: these are the key's types.
        unsafe { self.ask::<_, Option<Id<Object>>>(&FORWARDING_TARGET, (selector,))? }
    }

    /// With no handler, nothing recognizes the message.
    #[inline]
    pub(super) fn forward_invocation(self, invocation: &mut Invocation<'_>) {
        // SAFETY: these are the key's types.
        if unsafe { self.ask::<_, ()>(&FORWARD_INVOCATION, (&mut *invocation,)) }.is_none() {
            invocation.reject(self.receiver);
        }
    }

    pub(super) fn does_not_recognize(self, selector: Sel) {
        // SAFETY: these are the key's types.
        unsafe { self.ask::<_, ()>(&DOES_NOT_RECOGNIZE, (selector,)) };
    }

    /// Sends the message of one stage, if there is a method for it.
    ///
    /// # Safety
    /// `A` and `R` are the types of the key's signature.
    #[inline]
    unsafe fn ask<A: Arguments, R>(self, key: &'static Key, arguments: A) -> Option<R> {
        // SAFETY: as the caller promised, and cached code takes the key's signature.
        unsafe {
            match self.isa.codes.get(key.address()) {
                Some(code) => Some(arguments.call(code, whole(self.receiver).cast())),
                None => self.ask_uncached(key, arguments),
            }
        }
    }

    /// # Safety
    /// As for [`ask`](Self::ask).
    #[inline(never)]
    unsafe fn ask_uncached<A: Arguments, R>(self, key: &'static Key, arguments: A) -> Option<R> {
        let callee = self.callee(key, || Sel::intern(key.name)).ok()??;
        // SAFETY: as the caller promised, and the callee was found for this target and key.
        unsafe {
            Frame::scope(arguments, |frame| callee.call(self.receiver, key, None, frame)).ok()
        }
    }
}

/// Declares the trait's method `$name` as the message `$key`.
macro_rules! hook {
    ($class:ident :: $name:ident, $key:ident, $parameter:literal, $flags:expr) => {{
        let about = About {
            name: stringify!($name),
            visibility: Visibility::Public,
            doc: "From the class's `impl Resolve` or `impl Forward`.",
            source: $class::DESCRIPTOR.parts.about.source,
        };
        let (key, code) = (Key::new($key.name, $key.signature), $class::$name as *const ());
        // SAFETY: the trait gives the method the key's signature, and a receiver that matches the
        // flags. `#[objc_class]` registers it for the implementing class.
        unsafe { Declaration::new(key, code, about, &[$parameter], $flags) }
    }};
}

const CLASS_SIDE: u8 =
    Declaration::CLASS_METHOD | Declaration::CUSTOM_SELECTOR | Declaration::SENDS_TO_SUPER;

pub(crate) fn resolve_methods<T: Resolve>() -> Vec<Declaration> {
    vec![
        hook!(T::resolve_instance_method, RESOLVE_INSTANCE_METHOD, "selector", CLASS_SIDE),
        hook!(T::resolve_class_method, RESOLVE_CLASS_METHOD, "selector", CLASS_SIDE),
    ]
}

pub(crate) fn forward_methods<T: Forward>() -> Vec<Declaration> {
    vec![
        hook!(T::forwarding_target, FORWARDING_TARGET, "selector", 0),
        hook!(T::forward_invocation, FORWARD_INVOCATION, "invocation", 0),
        hook!(T::does_not_recognize, DOES_NOT_RECOGNIZE, "selector", 0),
        hook!(T::class_forwarding_target, FORWARDING_TARGET, "selector", CLASS_SIDE),
        hook!(T::class_forward_invocation, FORWARD_INVOCATION, "invocation", CLASS_SIDE),
        hook!(T::class_does_not_recognize, DOES_NOT_RECOGNIZE, "selector", CLASS_SIDE),
    ]
}
