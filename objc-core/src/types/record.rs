//! What the runtime has learnt about a type from the declarations that mention it.
//!
//! A send cannot ask whether an inferred type is an object or can be cloned, but a declaration can.
//! Start-up files the answers here, by type.

use std::any::TypeId;
use std::ptr;
use std::sync::OnceLock;

use super::ty::Type;
use crate::object::handle_type::HandleType;
use crate::sync::names::Registry;
use crate::value::abilities::Abilities;

static RECORDS: Registry<TypeId, Record> = Registry::new();

#[derive(Default)]
pub(crate) struct Record {
    pub(crate) handle: OnceLock<&'static HandleType>,
    pub(crate) abilities: OnceLock<&'static Abilities>,
}

impl Record {
    pub(crate) fn of(id: TypeId) -> &'static Self {
        RECORDS.get_or_insert(id, Self::default)
    }
}

impl Type {
    #[inline]
    fn record(&'static self) -> &'static Record {
        let hint = ptr::from_ref(self).addr();
        RECORDS.hinted(hint).unwrap_or_else(|| {
            let record = Record::of(self.id);
            RECORDS.remember(hint, record);
            record
        })
    }

    /// How this type refers to an object, if it does.
    #[inline]
    pub(crate) fn handle(&'static self) -> Option<&'static HandleType> {
        self.record().handle.get().copied()
    }

    #[inline]
    pub(crate) fn abilities(&'static self) -> Option<&'static Abilities> {
        self.record().abilities.get().or_else(|| self.declared_abilities()).copied()
    }

    #[cold]
    fn declared_abilities(&'static self) -> Option<&'static &'static Abilities> {
        crate::class::startup::attach_linked();
        self.record().abilities.get()
    }
}
