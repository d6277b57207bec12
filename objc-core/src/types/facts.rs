//! What the runtime has learnt about types from the declarations that mention them.
//!
//! A send cannot ask whether an inferred type is an object or can be cloned, but a declaration can.
//! Start-up files the answers here.

use std::any::TypeId;
use std::ptr;
use std::sync::OnceLock;

use super::ty::Type;
use crate::sync::names::Registry;

/// At most one `V` for each type.
pub(crate) struct Facts<V: 'static>(Registry<TypeId, OnceLock<&'static V>>);

impl<V: Sync> Facts<V> {
    pub(crate) const fn new() -> Self {
        Self(Registry::new())
    }

    /// The first fact about a type stands.
    pub(crate) fn learn(&self, id: TypeId, fact: &'static V) {
        self.0.get_or_insert(id, OnceLock::new).get_or_init(|| fact);
    }

    #[inline]
    pub(crate) fn of(&'static self, ty: &'static Type) -> Option<&'static V> {
        let hint = ptr::from_ref(ty).addr();
        self.0.hinted(hint).unwrap_or_else(|| self.first_asked(ty, hint)).get().copied()
    }

    /// The fact about `ty` with every lifetime made `'static`.
    pub(crate) fn of_erased(&self, ty: &Type) -> Option<&'static V> {
        self.0.get_or_insert(ty.erased, OnceLock::new).get().copied()
    }

    #[cold]
    fn first_asked(&'static self, ty: &Type, hint: usize) -> &'static OnceLock<&'static V> {
        let place = self.0.get_or_insert(ty.id, OnceLock::new);
        self.0.remember(hint, place);
        place
    }
}
