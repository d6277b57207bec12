//! The types through which a message can pass an object: `Id<T>`, `&T`, and `Option`s of them.

use std::any::TypeId;
use std::mem;

use super::Class;
use super::descriptor::ClassDescriptor;
use super::roots::LocalObject;
use crate::object::header::Object;
use crate::object::id::Id;
use crate::object::threading::Threading;
use crate::object::traits::{ObjcClass, ObjectType};
use crate::types::ty::Type;
use crate::types::type_map::TypeMap;

static HANDLES: TypeMap<HandleType> = TypeMap::new();

/// Says that a type is one pointer to an object, null for `None`.
pub(crate) struct HandleType {
    pub(crate) id: TypeId,
    accepts: fn(&Object) -> bool,
    /// The class that `accepts` tests for, if that is all it does.
    class: Option<fn() -> &'static ClassDescriptor>,
    pub(crate) owned: bool,
    /// Whether the type names a local class. Then it accepts an object only on that object's thread,
    /// and if it is owned, it uses the plain counts.
    pub(crate) is_local: bool,
    pub(crate) optional: bool,
}

impl HandleType {
    /// `Id<T>` and `Option<Id<T>>`.
    pub(crate) const fn owning<T: ObjectType + ?Sized>(
        class: Option<fn() -> &'static ClassDescriptor>,
    ) -> [Self; 2] {
        let id = TypeId::of::<fn(Id<T>)>();
        let strong = Self {
            id,
            accepts: T::accepts,
            class,
            owned: true,
            is_local: T::Handles::IS_LOCAL,
            optional: false,
        };
        [Self { id: TypeId::of::<fn(Option<Id<T>>)>(), optional: true, ..strong }, strong]
    }

    pub(crate) const fn of_class<T: ObjcClass>() -> [Self; 4] {
        let [optional, strong] = Self::owning::<T>(Some(|| T::DESCRIPTOR));
        [
            Self { id: TypeId::of::<fn(&T)>(), owned: false, ..strong },
            Self { id: TypeId::of::<fn(Option<&T>)>(), owned: false, ..optional },
            strong,
            optional,
        ]
    }

    pub(crate) fn register(&'static self) {
        HANDLES.insert(self.id, self);
    }

    /// Takes the place of `old`, an earlier build's description of this type, if that is in use.
    #[cfg(feature = "bundles")]
    pub(crate) fn supersede(&'static self, old: &Self) {
        HANDLES.replace(self.id, old, self);
    }

    /// Whether a handle of this type can point to `object`, which is `None` for nil.
    #[inline]
    pub(crate) fn can_hold(&self, object: Option<&Object>) -> bool {
        object.map_or(self.optional, |object| object.is_allocated() && (self.accepts)(object))
    }

    /// Adds the strong count that a handle of this type owns, if it owns one, to an object that it
    /// [can hold](Self::can_hold).
    #[inline]
    pub(crate) fn retain(&self, object: &Object) {
        match (self.owned, self.is_local) {
            (false, _) => {}
            (true, false) => mem::forget(object.to_id()),
            (true, true) => {
                let local = object.downcast_ref::<LocalObject>();
                mem::forget(local.expect("the object is a local one of this thread").to_id());
            }
        }
    }

    /// Whether the count that a handle of this type owns can be moved into one of type `other`.
    pub(crate) fn shares_counts_with(&self, other: &Self) -> bool {
        self.owned && other.owned && self.is_local == other.is_local
    }

    pub(crate) fn tests_class_only(&self) -> bool {
        self.class.is_some()
    }

    /// The class that the type names; `None` for a protocol.
    pub(crate) fn class(&self) -> Option<Class> {
        self.class.and_then(|descriptor| descriptor().registered())
    }

    /// Whether every value of this type is, bit for bit, a value of `other`.
    pub(crate) fn is_subtype_of(&self, other: &Self) -> bool {
        let is_kind = other.class().is_some_and(|other| {
            Some(other) == Object::DESCRIPTOR.registered()
                || self.class().is_some_and(|class| class.is_subclass_of(other))
        });
        let owns_alike = self.shares_counts_with(other) || !(self.owned || other.owned);
        is_kind && owns_alike && (other.optional || !self.optional)
    }
}

impl Type {
    /// How this type refers to an object, if it does.
    #[inline]
    pub(crate) fn handle(&'static self) -> Option<&'static HandleType> {
        HANDLES.of(self)
    }
}
