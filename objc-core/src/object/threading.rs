//! What the type system knows about threads: whether a class, or a body, is shared or local.

use std::marker::PhantomData;

use super::traits::ObjectType;

/// [`Shared`] or [`Local`].
pub trait Threading: 'static {
    /// Whether this is [`Local`].
    const IS_LOCAL: bool;
}

/// Any thread may use it, and its handles count atomically.
pub enum Shared {}

/// It stays on one thread, and its handles use plain counts.
pub struct Local(PhantomData<*const ()>);

impl Threading for Shared {
    const IS_LOCAL: bool = false;
}

impl Threading for Local {
    const IS_LOCAL: bool = true;
}

/// A class or protocol whose handles may cross threads: any but a local class.
///
/// Generic code needs this bound to send an [`Id<T>`](crate::Id) or a [`Weak<T>`](crate::Weak).
#[diagnostic::on_unimplemented(
    message = "a handle to `{Self}` cannot go to another thread",
    label = "may be a handle to a local object",
    note = "a class below `LocalObject` stays on its thread; upcast the handle to `Id<Object>` or \
            `Id<dyn Protocol>`, or wrap it in a `ThreadBound`",
    note = "in generic code, add the bound `objc_core::SharedType`"
)]
pub trait SharedType: ObjectType<Handles = Shared> {}

#[diagnostic::do_not_recommend]
impl<T: ObjectType<Handles = Shared> + ?Sized> SharedType for T {}

/// The bound on every field of a class with the threading `K`.
#[diagnostic::on_unimplemented(
    message = "a field of a shared class must be `Send + Sync`, and `{Self}` is not",
    label = "any thread may send a message to this object",
    note = "if the object stays on one thread, make its root `LocalObject`, and any field will do",
    note = "otherwise, for `Cell` or `RefCell`, use `Ivar` or `Mutex`; for `Rc`, use `Id` or `Arc`; \
            for anything else, `ThreadBound`"
)]
pub trait FieldOf<K> {}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync> FieldOf<Shared> for T {}

#[diagnostic::do_not_recommend]
impl<T> FieldOf<Local> for T {}

/// Compiles only if a field's type is exactly `T`, and suits a class with the threading `K`.
pub const fn check_field<K, T: FieldOf<K>>(_: *const T) {}
