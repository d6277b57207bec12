//! What the runtime has learnt about types from the declarations that mention them.
//!
//! A send cannot ask whether an inferred type is an object or can be cloned, but a declaration can.
//! Start-up files the answers here.

use std::any::{Any, TypeId};
use std::ptr;
use std::sync::OnceLock;

use super::ty::Type;
use crate::sync::names::Registry;
use crate::sync::static_ref::AtomicRef;

/// What a block or a protocol found out about the types in its signatures. The layer that makes
/// use of it says what it is.
pub trait DeclaredTypes: Sync {
    /// Puts it in the maps where sends look.
    fn register(&'static self);

    /// What is known about one of the types.
    fn get(&'static self, index: usize) -> Option<&'static dyn Any>;
}

/// At most one `V` for each type.
pub(crate) struct TypeMap<V: Sync + 'static>(Registry<TypeId, OnceLock<AtomicRef<V>>>);

impl<V: Sync> TypeMap<V> {
    pub(crate) const fn new() -> Self {
        Self(Registry::new())
    }

    /// Does nothing if the type has a value already.
    pub(crate) fn insert(&self, id: TypeId, value: &'static V) {
        self.0.get_or_insert(id, OnceLock::new).get_or_init(|| AtomicRef::new(value));
    }

    /// Puts `new` in the place of `old`, if that is the type's value.
    #[cfg(feature = "bundles")]
    pub(crate) fn replace(&self, id: TypeId, old: &V, new: &'static V) {
        if let Some(known) = self.0.get_or_insert(id, OnceLock::new).get()
            && ptr::eq(known.get(), old)
        {
            known.set(new);
        }
    }

    #[inline]
    pub(crate) fn of(&'static self, ty: &'static Type) -> Option<&'static V> {
        let hint = ptr::from_ref(ty).addr();
        self.0.hinted(hint).unwrap_or_else(|| self.first_asked(ty, hint)).get().map(AtomicRef::get)
    }

    /// The value for `ty` with every lifetime made `'static`.
    pub(crate) fn of_erased(&self, ty: &Type) -> Option<&'static V> {
        self.0.get_or_insert(ty.erased, OnceLock::new).get().map(AtomicRef::get)
    }

    #[cold]
    fn first_asked(&'static self, ty: &Type, hint: usize) -> &'static OnceLock<AtomicRef<V>> {
        let place = self.0.get_or_insert(ty.id, OnceLock::new);
        self.0.remember(hint, place);
        place
    }
}
