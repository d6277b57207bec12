//! [`Resolve`] and [`Forward`]: the hooks of the miss path, as traits.
#![allow(unsafe_code)]

use super::fast::Target;
use super::invocation::Invocation;
use super::miss::{
    DOES_NOT_RECOGNIZE, FORWARD_INVOCATION, FORWARDING_TARGET, RESOLVE_CLASS_METHOD,
    RESOLVE_INSTANCE_METHOD,
};
use crate::class::Class;
use crate::class::descriptor::{About, Declaration};
use crate::object::header::Object;
use crate::object::id::Id;
use crate::object::traits::Subclass;
use crate::types::selector::Sel;
use crate::types::signature::Key;
use crate::types::source::Visibility;

/// Lets a class add a method at the moment that it is first missed.
///
/// Implementing the trait is enough. Its hooks are ordinary class methods underneath, so subclasses
/// inherit them, and a category or a swizzle can supply them. A hook that is left out falls through
/// to the superclass's.
///
/// Every miss asks, with no lock held, and so does [`responds_to`](Object::responds_to). The
/// look-up is then tried again, whatever the hook returned. `class` is the receiver's class, which
/// may be a subclass of `Self`.
///
/// ```
/// use objc_core::prelude::*;
///
/// #[objc_class]
/// #[derive(Default)]
/// struct Dog { base: Object }
///
/// impl Resolve for Dog {
///     fn resolve_instance_method(class: Class, selector: Sel) -> bool {
///         selector == sel!(age) && class.add_method(selector, imp!(|_: &Dog| -> u32 { 3 })).is_ok()
///     }
/// }
///
/// assert_eq!(msg_send![Id::new(Dog::default()), age => u32], 3);
/// ```
pub trait Resolve: Subclass {
    /// Instances of `class` have no method for `selector`. Says whether one was added.
    #[doc(alias = "resolveInstanceMethod")]
    fn resolve_instance_method(class: Class, selector: Sel) -> bool {
        let target = Target::class_super::<Self>(class);
        // SAFETY: these are the key's types.
        unsafe { target.ask(&RESOLVE_INSTANCE_METHOD, (selector,)) }.unwrap_or(false)
    }

    /// `class` has no class method for `selector`. Add it to [`class.metaclass()`](Class::metaclass).
    #[doc(alias = "resolveClassMethod")]
    fn resolve_class_method(class: Class, selector: Sel) -> bool {
        let target = Target::class_super::<Self>(class);
        // SAFETY: these are the key's types.
        unsafe { target.ask(&RESOLVE_CLASS_METHOD, (selector,)) }.unwrap_or(false)
    }
}

/// Lets an object deal with the messages that it has no method for, even after [`Resolve`].
///
/// The hooks are tried in the order below, on every such send. They are ordinary messages
/// underneath, and one that is left out falls through to the superclass's; so does
/// `msg_send![super(self), forward_invocation: invocation]`. The `class_` forms serve messages to
/// the class itself.
///
/// A message whose result borrows is never forwarded.
///
/// ```
/// use objc_core::prelude::*;
///
/// #[objc_class]
/// struct Echo { base: Object }
///
/// impl Forward for Echo {
///     fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
///         invocation.set_result(invocation.selector().to_string());
///     }
/// }
///
/// let echo = Id::new(Echo { base: Object::new() });
/// assert_eq!(msg_send![echo, hello => String], "hello");
/// ```
pub trait Forward: Subclass {
    /// Another object to send the message to. `None`, or `self`, moves on to the next hook.
    #[doc(alias = "forwardingTargetForSelector")]
    fn forwarding_target(&self, selector: Sel) -> Option<Id<Object>> {
        super_target(Target::instance_super(self), selector)
    }

    /// Handles the message. The sender gets the result or error that `invocation` holds at the end.
    #[doc(alias = "forwardInvocation")]
    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        super_invocation(Target::instance_super(self), invocation);
    }

    /// Learns that nothing handled the message. The send then fails.
    #[doc(alias = "doesNotRecognizeSelector")]
    fn does_not_recognize(&self, selector: Sel) {
        super_rejection(Target::instance_super(self), selector);
    }

    /// [`forwarding_target`](Self::forwarding_target) for a message to `class`.
    fn class_forwarding_target(class: Class, selector: Sel) -> Option<Id<Object>> {
        super_target(Target::class_super::<Self>(class), selector)
    }

    /// [`forward_invocation`](Self::forward_invocation) for a message to `class`.
    fn class_forward_invocation(class: Class, invocation: &mut Invocation<'_>) {
        super_invocation(Target::class_super::<Self>(class), invocation);
    }

    /// [`does_not_recognize`](Self::does_not_recognize) for a message to `class`.
    fn class_does_not_recognize(class: Class, selector: Sel) {
        super_rejection(Target::class_super::<Self>(class), selector);
    }
}

#[inline]
fn super_target(target: Target<'_>, selector: Sel) -> Option<Id<Object>> {
    // SAFETY: these are the key's types.
    unsafe { target.ask::<_, Option<Id<Object>>>(&FORWARDING_TARGET, (selector,))? }
}

fn super_invocation(target: Target<'_>, invocation: &mut Invocation<'_>) {
    // SAFETY: these are the key's types.
    if unsafe { target.ask::<_, ()>(&FORWARD_INVOCATION, (&mut *invocation,)) }.is_none() {
        invocation.reject(target.receiver);
    }
}

fn super_rejection(target: Target<'_>, selector: Sel) {
    // SAFETY: these are the key's types.
    unsafe { target.ask::<_, ()>(&DOES_NOT_RECOGNIZE, (selector,)) };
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

const CLASS_SIDE: u8 = Declaration::CLASS_METHOD | Declaration::CUSTOM_SELECTOR;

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
