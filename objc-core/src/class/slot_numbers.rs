//! Giving each declaration its slot, by the rules of [`dispatch_table`](super::dispatch_table).

use std::ops::Range;
use std::ptr;

use super::Class;
use super::descriptor::Declaration;
use super::dispatch_table::MAX_SLOTS;
use super::runtime::Runtime;
use crate::object::header::Object;
use crate::object::traits::ObjcClass;
use crate::types::signature::TypedSel;

/// How many slots a compiled class keeps free, on each side, for the categories of bundles.
pub(crate) const SPARE_SLOTS: usize = if cfg!(feature = "bundles") { 16 } else { 0 };

/// The slot numbers of a class that has `own` slots behind the `inherited` ones.
pub(super) fn behind(inherited: usize, own: usize) -> Range<usize> {
    inherited..MAX_SLOTS.min(inherited + own)
}

impl Runtime {
    /// `Object`, which is the first class to be made. The other root shares its slots.
    pub(super) fn first_root(&self) -> Option<Class> {
        let first = self.first_class()?;
        assert!(ptr::eq(first.0.compiled, Object::DESCRIPTOR), "`Object` is made first");
        Some(first)
    }

    /// Gives `declaration`, which is one of `class`'s own, a slot if one is left. That of a bundle
    /// which is put back keeps the one that it has.
    pub(crate) fn assign_slot(&mut self, class: Class, declaration: &'static Declaration) {
        if declaration.slot() != 0 {
            return;
        }
        let is_root = class.superclass().is_none();
        let owner = self.first_root().filter(|_| is_root).unwrap_or(class);
        if let Some(number) = self[owner].free_slots.next() {
            declaration.set_slot(number);
            self.declarations.insert(declaration.typed.address(), (owner, declaration));
        }
    }

    /// The declaration whose own typed selector `message` is, if the tables of `class` fill its slot.
    /// A typed message that is forwarded reaches classes that use the number for something else.
    pub(super) fn declaration_with_slot(
        &self,
        class: Class,
        message: &'static TypedSel,
    ) -> Option<&'static Declaration> {
        let &(owner, declaration) = self.declarations.get(&message.address())?;
        let is_of_a_root = owner.superclass().is_none();
        let has_slot =
            if is_of_a_root { !class.table().is_local } else { class.is_subclass_of(owner) };
        has_slot.then_some(declaration)
    }
}
