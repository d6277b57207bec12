//! The two root classes, and the messages that they answer.
#![allow(unsafe_code)]

use std::ops::Deref;
use std::ptr;

use super::Class;
use super::descriptor::{About, ClassDescriptor, ClassParts, Registration};
use super::instantiate::construct;
use crate::object::header::Object;
use crate::object::id::Id;
use crate::object::traits::{KindOf, ObjcClass};
use crate::protocol::Protocol;
use crate::send::invocation::Invocation;
use crate::types::selector::Sel;
use crate::types::source::{Source, Visibility};
use crate::{objc_methods, try_msg_send};

/// The root class for objects that stand in for others.
///
/// It has [`Object`]'s layout and almost none of its methods, so nearly every message reaches its
/// [`Forward`](crate::Forward) hooks: `is_kind_of`, `is_member_of`, `responds_to` and
/// `conforms_to` too, and whatever a category adds to `Object`. It answers `description` and
/// `is_proxy` itself, and [`class`](Object::class), identity and downcasts are never messages.
///
/// ```
/// use objc_core::prelude::*;
///
/// #[objc_class]
/// #[derive(Default)]
/// struct Dog { base: Object }
///
/// #[objc_class]
/// struct Double { base: Proxy, real: Id<Dog> }
///
/// impl Forward for Double {
///     fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
///         invocation.forward_to(&self.real);
///     }
/// }
///
/// let double = Id::new(Double { base: Proxy::new(), real: Id::default() });
/// assert!(double.is_kind_of(Class::of::<Dog>()) && double.is_proxy());
/// ```
#[doc(alias = "NSProxy")]
#[derive(Clone, Debug, Default)]
#[repr(C)]
pub struct Proxy {
    base: Object,
}

impl Proxy {
    /// The `base` of a proxy that is not an object yet.
    pub const fn new() -> Self {
        Self { base: Object::new() }
    }
}

impl Deref for Proxy {
    type Target = Object;

    #[inline(always)]
    fn deref(&self) -> &Object {
        &self.base
    }
}

macro_rules! root {
    ($root:ident, $doc:literal) => {
        const _: () = {
            const PARTS: ClassParts = ClassParts {
                about: About {
                    name: stringify!($root),
                    visibility: Visibility::Public,
                    doc: $doc,
                    source: Source { file: file!(), line: line!() },
                },
                path: concat!("objc_core::", stringify!($root)),
                superclass: None,
                after: &[],
                fields: &[],
                has_drop: false,
                constructor: Some(construct::<$root>),
                hooks: [None, None],
            };
            // SAFETY: a root has nothing but its header.
            static CLASS: ClassDescriptor = unsafe { ClassDescriptor::new::<$root>(PARTS) };
            // SAFETY: the type is an `Object`, or is `repr(C)` and starts with one.
            #[diagnostic::do_not_recommend]
            unsafe impl ObjcClass for $root {
                const DESCRIPTOR: &'static ClassDescriptor = &CLASS;
            }
            // SAFETY: as above.
            #[diagnostic::do_not_recommend]
            unsafe impl KindOf<Object> for $root {}
            inventory::submit!(Registration::Class(&CLASS));
        };
    };
}

root!(Object, "The root class.");
root!(Proxy, "The root class for objects that stand in for others.");

// SAFETY: every type is a kind of itself.
unsafe impl KindOf<Proxy> for Proxy {}

impl Object {
    /// The `description`, or the plain one where that cannot be sent.
    pub(crate) fn describe(&self) -> String {
        try_msg_send![self, description].unwrap_or_else(|_| self.plain_description())
    }

    fn plain_description(&self) -> String {
        match self.as_class() {
            Some(class) => class.name().to_owned(),
            None => format!("<{}: {:p}>", self.class(), ptr::from_ref(self)),
        }
    }
}

#[objc_methods]
impl Object {
    /// Text for people to read, which is how an [`Id`] prints. The default is `<Dog: 0x…>`.
    pub fn description(&self) -> String {
        self.plain_description()
    }

    /// Whether the object's class is `class` or inherits from it.
    #[doc(alias = "isKindOfClass")]
    pub fn is_kind_of(&self, class: Class) -> bool {
        self.isa().is_kind_of(class)
    }

    /// Whether the object's class is exactly `class`.
    #[doc(alias = "isMemberOfClass")]
    pub fn is_member_of(&self, class: Class) -> bool {
        self.isa().class() == Some(class)
    }

    /// Whether the object has a method for `selector`, or its resolver adds one. A message that
    /// would be forwarded does not count.
    #[doc(alias = "respondsToSelector")]
    pub fn responds_to(&self, selector: Sel) -> bool {
        self.isa().responds_to(selector)
    }

    /// Whether the object's class, or a superclass, adopts `protocol` or one that includes it.
    #[doc(alias = "conformsToProtocol")]
    pub fn conforms_to(&self, protocol: Protocol) -> bool {
        self.as_class().unwrap_or_else(|| self.class()).instances_conform_to(protocol)
    }

    /// Whether the object's root class is [`Proxy`].
    #[doc(alias = "isProxy")]
    pub fn is_proxy(&self) -> bool {
        false
    }

    /// The message behind [`Forward::forwarding_target`](crate::Forward::forwarding_target).
    pub fn forwarding_target(&self, _selector: Sel) -> Option<Id<Object>> {
        None
    }

    /// The message behind [`Forward::forward_invocation`](crate::Forward::forward_invocation).
    pub fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        invocation.reject(self);
    }

    /// The message behind [`Forward::does_not_recognize`](crate::Forward::does_not_recognize).
    pub fn does_not_recognize(&self, _selector: Sel) {}

    /// The message behind [`Resolve::resolve_instance_method`](crate::Resolve::resolve_instance_method).
    #[class_method]
    pub fn resolve_instance_method(_class: Class, _selector: Sel) -> bool {
        false
    }

    /// The message behind [`Resolve::resolve_class_method`](crate::Resolve::resolve_class_method).
    #[class_method]
    pub fn resolve_class_method(_class: Class, _selector: Sel) -> bool {
        false
    }
}

#[objc_methods]
impl Proxy {
    /// `<Double: 0x…>`, unless a subclass says otherwise.
    pub fn description(&self) -> String {
        self.plain_description()
    }

    /// True.
    pub fn is_proxy(&self) -> bool {
        self.as_class().is_none()
    }

    /// As [`Object::forwarding_target`].
    pub fn forwarding_target(&self, _selector: Sel) -> Option<Id<Object>> {
        None
    }

    /// As [`Object::forward_invocation`].
    pub fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        invocation.reject(self);
    }

    /// As [`Object::does_not_recognize`].
    pub fn does_not_recognize(&self, _selector: Sel) {}

    /// As [`Object::resolve_instance_method`].
    #[class_method]
    pub fn resolve_instance_method(_class: Class, _selector: Sel) -> bool {
        false
    }

    /// As [`Object::resolve_class_method`].
    #[class_method]
    pub fn resolve_class_method(_class: Class, _selector: Sel) -> bool {
        false
    }

    // A proxy's class stands in for nothing, so it answers the questions that its instances forward.

    #[class_method]
    #[selector("is_kind_of:")]
    fn class_is_kind_of(class: Class, other: Class) -> bool {
        class.metaclass().is_subclass_of(other)
    }

    #[class_method]
    #[selector("is_member_of:")]
    fn class_is_member_of(class: Class, other: Class) -> bool {
        class.metaclass() == other
    }

    #[class_method]
    #[selector("responds_to:")]
    fn class_responds_to(class: Class, selector: Sel) -> bool {
        class.metaclass().instances_respond_to(selector)
    }

    #[class_method]
    #[selector("conforms_to:")]
    fn class_conforms_to(class: Class, protocol: Protocol) -> bool {
        class.instances_conform_to(protocol)
    }
}
