//! Values that are not `Send + Sync`, on their way to and from the methods of local objects.

use std::any::Any;
use std::sync::Arc;

use super::argument::Argument;
use super::type_ops::Cloner;
use super::{Opaque, Value};
use crate::object::thread_bound::ThreadBound;
use crate::types::ty::Type;

/// What an [`Opaque`] holds in place of such a value.
type Bound = ThreadBound<Box<dyn Any>>;

impl Value {
    /// Carries a value that need not be `Send` or `Sync`, such as a `Weak<View>` or an `Rc<str>`, as
    /// [`Value::Other`]. Only this thread can get it back, and it is dropped on this thread.
    ///
    /// For numbers, text and objects, use [`new`](Self::new) or `from`.
    pub fn local<T: Clone + 'static>(value: T) -> Self {
        Self::Other(Opaque::local(value))
    }
}

impl Opaque {
    fn local<T: 'static>(value: T) -> Self {
        Self { value: Some(Arc::new(Bound::new(Box::new(value)))), ty: Type::of::<T>() }
    }

    fn bound(&self) -> Option<&Bound> {
        self.value.as_deref()?.downcast_ref()
    }

    pub(super) fn get_local<T: 'static>(&self) -> Option<&T> {
        self.bound()?.get()?.downcast_ref()
    }

    /// True unless the value is bound to another thread.
    pub(crate) fn is_on_this_thread(&self) -> bool {
        self.bound().is_none_or(Bound::is_on_this_thread)
    }
}

impl Cloner {
    pub(super) const fn local_by_value<T: Clone + 'static>() -> Self {
        Self {
            keep: |argument| argument.get::<T>().cloned().map(Opaque::local),
            write: Self::write_clone::<T>,
            clone: Self::clone_argument::<T>,
        }
    }

    pub(super) const fn local_by_reference<T: ToOwned + ?Sized + 'static>() -> Self {
        Self {
            keep: |argument| argument.get::<T>().map(|value| Opaque::local(value.to_owned())),
            write: Self::write_reference::<T>,
            clone: Self::never_clone,
        }
    }
}

impl Argument<'_> {
    /// A copy for this thread, if there is no other way for this to become a value.
    pub(crate) fn to_local_value(&self) -> Option<Value> {
        let cloner = self.ty().local_cloner()?;
        let has_a_form = self.ty().codec().is_some()
            || self.object().is_some()
            || self.ty().result_ops().is_some();
        if has_a_form { None } else { (cloner.keep)(self).map(Value::Other) }
    }
}
