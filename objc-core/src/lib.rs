//! The Objective-C object model as a safe, fast, pure-Rust library.
//!
//! It is a runtime of its own, not a binding to Apple's. Structs are classes and their methods are
//! messages, so code that comes later can add methods, wrap them, or call them by name.
//!
//! ```
//! use objc_core::prelude::*;
//!
//! #[objc_class]
//! #[derive(Default)]
//! struct Dog { base: Object } // The first field's type is the superclass.
//!
//! #[objc_methods]
//! impl Dog {
//!     pub fn sound(&self) -> String { "woof".into() }
//! }
//!
//! #[objc_category(Tricks)] // From any crate.
//! impl Dog {
//!     pub fn speak(&self, times: usize) -> String { self.sound().repeat(times) }
//! }
//!
//! let dog = Id::new(Dog::default());
//! let guard = dog.intercept(sel!(sound), imp!(|_: &Dog| -> String { original!() + "!" }))?;
//! assert_eq!(dog.speak(2), "woof!woof!");
//! drop(guard);
//! assert_eq!(dog.call_by_name("speak", &[1.into()])?, "woof".into());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Where to look
//!
//! | To | See |
//! |-|-|
//! | Declare | [`macro@objc_class`], [`macro@objc_methods`], [`macro@objc_category`], [`macro@objc_protocol`] |
//! | Hold objects and state | [`Id`], [`Weak`], [`Ivar`], [`AssociatedKey`] |
//! | Send | [`msg_send!`], [`try_msg_send!`], [`Object::perform`], [`Object::call_by_name`] |
//! | Change methods | [`imp!`], [`Class::intercept`], [`Class::replace_method`], [`Patch`], [`ClassBuilder`] |
//! | Handle missing methods | [`Resolve`], [`Forward`], [`Proxy`], [`Invocation`] |
//! | Keep a message for later | [`invocation!`], [`KeptInvocation`] |
//! | Read, set and watch keys | [`Object::value_for_key`], [`Object::observe`], [`Value`] |
//! | Reflect | [`Class`], [`Method`], [`Property`], [`Protocol`], [`Hierarchy`] |
//! | Start up | [`load`](load()) |
//!
//! The search box also takes Objective-C names, such as `class_addMethod`.
//!
//! # Rules
//!
//! - Methods take `&self`, so what changes goes in a cell: an [`Ivar`] in a class that threads share,
//!   or a `Cell` or `RefCell` in a class below [`LocalObject`].
//! - A value becomes an object when [`Id::new`] takes it. Until then, messages to it fail.
//! - A send is checked at compile time where the receiver's type declares the message, and otherwise
//!   at run time, in release builds too.

#![expect(clippy::manual_map, reason = "a closure on the fast path is a call in debug builds")]

// The macros name this crate by its absolute path, here too.
extern crate self as objc_core;

/// Implements `Debug` as `Display`, so that `unwrap` and a `main` that fails print the advice.
macro_rules! debug_as_display {
    ($($error:ty),*) => {$(
        impl std::fmt::Debug for $error {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    )*};
}

// The layers, from the bottom up. Each uses only those before it.
mod sync;
mod unwind;

mod types;

mod class;
mod object;

mod load;

mod value;

mod send;

mod change;

#[cfg(feature = "bundles")]
mod bundle;

mod services;

pub mod limits;
mod macros;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;

#[cfg(feature = "bundles")]
#[doc(hidden)]
pub use crate::bundle::manifest as __bundle;

pub use objc_core_macros::{objc_category, objc_class, objc_methods, objc_protocol};

#[cfg(feature = "bundles")]
pub use crate::bundle::{Bundle, BundleError, BundleErrorKind};
pub use crate::change::around::{Around, Proceeded};
pub use crate::change::builder::{ClassBuilder, IvarKey};
pub use crate::change::dynamic::DynamicCall;
pub use crate::change::intercept::Interception;
pub use crate::change::method::Method;
pub use crate::change::patch::error::{PatchError, PatchProblem};
pub use crate::change::patch::reflect::{MethodPatch, PatchAction, PatchInfo};
pub use crate::change::patch::{AppliedPatch, Patch};
pub use crate::class::Class;
pub use crate::class::descriptor::{Category, Declaration, Field};
pub use crate::class::error::{ClassError, LoadError, UnknownName};
pub use crate::class::imp::{Imp, Origin};
pub use crate::class::protocol::{Protocol, ProtocolType};
pub use crate::class::refusal::MethodError;
pub use crate::class::roots::{LocalObject, Proxy};
pub use crate::class::spellings::Spellings;
pub use crate::load::startup::load;
pub use crate::object::attachment::AttachmentKey;
pub use crate::object::header::Object;
pub use crate::object::id::Id;
pub use crate::object::ivar::{Ivar, IvarGuard};
pub use crate::object::thread_bound::{ThreadBound, drop_handed_over};
pub use crate::object::threading::{Local, Shared, SharedType, Threading};
pub use crate::object::traits::{Includes, KindOf, ObjcClass, ObjectType, Subclass};
pub use crate::object::weak::Weak;
pub use crate::send::error::{SendError, SendErrorKind};
pub use crate::send::forward::traits::{Forward, Resolve};
pub use crate::send::function::Function;
pub use crate::send::invocation::kept::KeptInvocation;
pub use crate::send::invocation::{ArgumentError, Invocation, InvocationTarget};
pub use crate::send::perform::OwnedArguments;
pub use crate::services::associated::AssociatedKey;
pub use crate::services::call_error::CallError;
pub use crate::services::hierarchy::Hierarchy;
pub use crate::services::hint::Hint;
pub use crate::services::key::{Key, LocalObservable, Observable};
pub use crate::services::key_error::KeyError;
pub use crate::services::observe::{Change, Observation};
pub use crate::services::property::Property;
pub use crate::types::selector::Sel;
pub use crate::types::signature::Signature;
pub use crate::types::source::{About, Source, Visibility};
pub use crate::types::ty::Type;
pub use crate::value::argument::Argument;
pub use crate::value::codec::ValueType;
pub use crate::value::convert::ValueError;
pub use crate::value::map::Map;
pub use crate::value::returned::ReturnedError;
pub use crate::value::shape::Shape;
pub use crate::value::{Opaque, Value};

/// What nearly every user of this crate needs: `use objc_core::prelude::*;`.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::{
        AssociatedKey, Class, ClassBuilder, Forward, Id, Imp, Interception, Invocation, Ivar,
        KeptInvocation, LocalObject, ObjcClass, Object, ObjectType, Observable, Observation,
        Protocol, Proxy, Resolve, Sel, SendError, Value, Weak, current_selector, imp, invocation,
        key, msg_send, objc_category, objc_class, objc_methods, objc_protocol, original, sel,
        try_msg_send,
    };
}
