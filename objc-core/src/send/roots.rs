//! The messages that the two root classes answer.

use std::{fmt, ptr};

use super::error::{SendError, SendErrorKind};
use crate::class::Class;
use crate::class::protocol::Protocol;
use crate::class::roots::Proxy;
use crate::object::header::Object;
use crate::object::id::Id;
use crate::object::traits::ObjectType;
use crate::types::selector::Sel;
use crate::{objc_methods, try_msg_send};

impl<T: ObjectType + ?Sized> fmt::Display for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let object = Self::object(self);
        f.pad(&try_msg_send![object, description].unwrap_or_else(|_| object.plain_description()))
    }
}

impl<T: ObjectType + ?Sized> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Protocol {
    /// Whether a handle typed by this protocol may point to `object`. A proxy is asked.
    #[doc(hidden)]
    pub fn admits(self, object: &Object) -> bool {
        object.table().class().is_some_and(|class| {
            !class.is_metaclass()
                && object.is_on_this_thread()
                && (class.instances_conform_to(self)
                    || try_msg_send![object, conforms_to: self].unwrap_or(false))
        })
    }
}

impl Object {
    fn plain_description(&self) -> String {
        match self.as_class() {
            Some(class) => class.name().to_owned(),
            None => format!("<{}: {:p}>", self.class(), ptr::from_ref(self)),
        }
    }
}

impl SendError {
    /// Returns if the message merely found nobody to answer it, as on a proxy whose target has died.
    ///
    /// # Panics
    /// On any other failure, which is a mistake that the sender should hear of.
    #[cold]
    #[track_caller]
    pub(crate) fn raise_unless_unanswered(self) {
        use SendErrorKind::{Nil, TooManyHops, Unrecognized, WrongResult};
        if !matches!(self.kind(), Unrecognized | Nil | WrongResult | TooManyHops) {
            self.raise();
        }
    }
}

/// The answer to a yes-or-no question that nobody answered.
#[track_caller]
fn answer_no(_: &Object, error: SendError) -> bool {
    error.raise_unless_unanswered();
    false
}

#[objc_methods]
impl Object {
    /// Text for people to read, which is how an [`Id`] prints. The default is `<Dog: 0x…>`.
    pub fn description(&self) -> String {
        self.plain_description()
    }

    /// Whether the object's class is `class` or inherits from it.
    #[doc(alias = "isKindOfClass")]
    #[__or_else(answer_no)]
    pub fn is_kind_of(&self, class: Class) -> bool {
        self.table().is_kind_of(class)
    }

    /// Whether the object's class is exactly `class`.
    #[doc(alias = "isMemberOfClass")]
    #[__or_else(answer_no)]
    pub fn is_member_of(&self, class: Class) -> bool {
        self.table().class() == Some(class)
    }

    /// Whether the object has a method for `selector`, or its resolver adds one. A message that
    /// would be forwarded does not count.
    #[doc(alias = "respondsToSelector")]
    #[__or_else(answer_no)]
    pub fn responds_to(&self, selector: Sel) -> bool {
        self.table().responds_to(selector) || self.own_signature(selector).is_some()
    }

    /// Whether the object's class, or a superclass, adopts `protocol` or one that includes it.
    #[doc(alias = "conformsToProtocol")]
    #[__or_else(answer_no)]
    pub fn conforms_to(&self, protocol: Protocol) -> bool {
        self.as_class().unwrap_or_else(|| self.class()).instances_conform_to(protocol)
    }

    /// Whether the object's root class is [`Proxy`].
    #[doc(alias = "isProxy")]
    #[__or_else(answer_no)]
    pub fn is_proxy(&self) -> bool {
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

    // A proxy's class stands in for nothing, so it answers the questions that its instances forward.

    #[class_method]
    #[selector("is_kind_of:")]
    #[doc(hidden)]
    pub fn class_is_kind_of(class: Class, other: Class) -> bool {
        class.metaclass().is_subclass_of(other)
    }

    #[class_method]
    #[selector("is_member_of:")]
    #[doc(hidden)]
    pub fn class_is_member_of(class: Class, other: Class) -> bool {
        class.metaclass() == other
    }

    #[class_method]
    #[selector("responds_to:")]
    #[doc(hidden)]
    pub fn class_responds_to(class: Class, selector: Sel) -> bool {
        class.metaclass().instances_respond_to(selector)
    }

    #[class_method]
    #[selector("conforms_to:")]
    #[doc(hidden)]
    pub fn class_conforms_to(class: Class, protocol: Protocol) -> bool {
        class.instances_conform_to(protocol)
    }
}
