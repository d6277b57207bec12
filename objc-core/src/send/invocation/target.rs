//! [`InvocationTarget`]: the ways in which an invocation can hold its target.

use crate::class::Class;
use crate::object::header::Object;
use crate::object::id::Id;
use crate::object::traits::ObjectType;
use crate::object::weak::Weak;

/// Whom an invocation goes to. Converts from `&T`, `Id<T>`, `Weak<T>`, `Class` and `Option`s.
#[derive(Clone, Debug, Default)]
pub enum InvocationTarget<'a> {
    /// Nobody.
    #[default]
    Nil,
    /// An object that something else keeps alive.
    Borrowed(&'a Object),
    /// An object that the invocation keeps alive.
    Strong(Id<Object>),
    /// An object that becomes nil when it dies.
    Weak(Weak<Object>),
}

impl InvocationTarget<'_> {
    /// Lends the object to `visit`, unless it is nil.
    #[inline]
    pub(crate) fn with<R>(&self, visit: impl FnOnce(&Object) -> R) -> Option<R> {
        let upgraded;
        Some(visit(match self {
            Self::Nil => return None,
            Self::Borrowed(object) => object,
            Self::Strong(object) => object,
            Self::Weak(object) => {
                upgraded = object.upgrade()?;
                &upgraded
            }
        }))
    }
}

impl<'a, T: ObjectType + ?Sized> From<&'a T> for InvocationTarget<'a> {
    fn from(object: &'a T) -> Self {
        Self::Borrowed(object.as_object())
    }
}

impl From<Class> for InvocationTarget<'_> {
    fn from(class: Class) -> Self {
        Self::Borrowed(class.into())
    }
}

impl<T: ObjectType + ?Sized> From<Id<T>> for InvocationTarget<'_> {
    fn from(object: Id<T>) -> Self {
        Self::Strong(Id::object(&object).to_id())
    }
}

impl<T: ObjectType + ?Sized> From<Weak<T>> for InvocationTarget<'_> {
    fn from(object: Weak<T>) -> Self {
        object.upgrade().map_or(Self::Nil, |object| Self::Weak(Id::object(&object).to_weak()))
    }
}

impl<T: Into<Self>> From<Option<T>> for InvocationTarget<'_> {
    fn from(object: Option<T>) -> Self {
        object.map_or(Self::Nil, Into::into)
    }
}
