//! [`Resolve`] and [`Forward`]: the hooks of the miss path, as traits.

use crate::class::Class;
use crate::class::roots::Proxy;
use crate::objc_methods;
use crate::object::header::Object;
use crate::object::id::Id;
use crate::object::traits::Subclass;
use crate::send::destination::Destination;
use crate::send::invocation::Invocation;
use crate::types::abi::Code;
use crate::types::selector::Sel;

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
        Destination::class_super::<Self>(class).resolve_instance_method(selector).unwrap_or(false)
    }

    /// `class` has no class method for `selector`. Add it to [`class.metaclass()`](Class::metaclass).
    #[doc(alias = "resolveClassMethod")]
    fn resolve_class_method(class: Class, selector: Sel) -> bool {
        Destination::class_super::<Self>(class).resolve_class_method(selector).unwrap_or(false)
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
        Destination::instance_super(self).forwarding_target(selector)
    }

    /// Handles the message. The sender gets the result or error that `invocation` holds at the end.
    #[doc(alias = "forwardInvocation")]
    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        Destination::instance_super(self).forward_invocation(invocation);
    }

    /// Learns that nothing handled the message. The send then fails.
    #[doc(alias = "doesNotRecognizeSelector")]
    fn does_not_recognize(&self, selector: Sel) {
        Destination::instance_super(self).does_not_recognize(selector);
    }

    /// [`forwarding_target`](Self::forwarding_target) for a message to `class`.
    fn class_forwarding_target(class: Class, selector: Sel) -> Option<Id<Object>> {
        Destination::class_super::<Self>(class).forwarding_target(selector)
    }

    /// [`forward_invocation`](Self::forward_invocation) for a message to `class`.
    fn class_forward_invocation(class: Class, invocation: &mut Invocation<'_>) {
        Destination::class_super::<Self>(class).forward_invocation(invocation);
    }

    /// [`does_not_recognize`](Self::does_not_recognize) for a message to `class`.
    fn class_does_not_recognize(class: Class, selector: Sel) {
        Destination::class_super::<Self>(class).does_not_recognize(selector);
    }
}

/// Gives each root the hooks that do nothing.
macro_rules! default_hooks {
    ($($root:ident),*) => {
        $(#[objc_methods]
        impl $root {
            /// The message behind [`Forward::forwarding_target`].
            pub fn forwarding_target(&self, _selector: Sel) -> Option<Id<Object>> {
                None
            }

            /// The message behind [`Forward::forward_invocation`].
            #[inline(never)]
            pub fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
                invocation.reject(self);
            }

            /// The message behind [`Forward::does_not_recognize`].
            pub fn does_not_recognize(&self, _selector: Sel) {}

            /// The message behind [`Resolve::resolve_instance_method`].
            #[class_method]
            #[inline(never)]
            pub fn resolve_instance_method(_class: Class, _selector: Sel) -> bool {
                false
            }

            /// The message behind [`Resolve::resolve_class_method`].
            #[class_method]
            #[inline(never)]
            pub fn resolve_class_method(_class: Class, _selector: Sel) -> bool {
                false
            }
        })*

        /// Whether `code` is a root's resolver, which there is no point in asking. They are never
        /// inlined, so that each has one address.
        #[inline]
        pub(super) fn resolves_nothing(code: Code) -> bool {
            $(Code::new($root::__objc_resolve_instance_method as *const ()) == Some(code)
                || Code::new($root::__objc_resolve_class_method as *const ()) == Some(code))||*
        }

        /// Whether `code` is a root's handler, for which there is no point in making an invocation.
        #[inline]
        pub(super) fn handles_nothing(code: Code) -> bool {
            $(Code::new($root::__objc_forward_invocation as *const ()) == Some(code))||*
        }
    };
}

default_hooks!(Object, Proxy);
