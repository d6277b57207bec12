//! [`Isa`]: what an object's header points to, and all that a send reads.
//!
//! A class has one isa for its instances, and may have two more that report the same class: one for
//! objects with interceptions of their own, and one for objects that outlive their `dealloc`.
//!
//! The three tables and the guards are caches. They are read without locks, and written only by
//! [`send::cache`](crate::send::cache) under the runtime lock.

use std::sync::OnceLock;

use super::Class;
use super::guards::Guards;
use crate::object::heap::Blueprint;
use crate::send::cache::Route;
use crate::sync::table::{Flagged, Table};
use crate::types::abi::Code;
use crate::types::signature::Key;

#[repr(C, align(64))]
pub(crate) struct Isa {
    /// By key: code that takes this isa's objects and the key's signature.
    pub(crate) codes: Table<Code>,
    /// The index of each ancestor by its depth, the class itself last.
    pub(super) lineage: &'static [u32],
    class: OnceLock<Class>,
    /// `None` for a metaclass.
    pub(crate) blueprint: Option<&'static Blueprint>,
    /// By selector: whether there is a method, and its signature.
    pub(crate) responders: Table<Responder>,
    /// By key: what to do where there is no plain code to call.
    pub(crate) routes: Table<&'static Route>,
    pub(crate) mode: Mode,
    zombie: OnceLock<&'static Isa>,
    pub(crate) guards: Guards,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Plain,
    /// Objects that have interceptions of their own.
    Watched,
    /// Objects that a `dealloc` hook kept. The tables stay empty.
    Zombie,
    /// Values that are not objects. The tables stay empty.
    Detached,
}

pub(crate) static DETACHED: Isa = Isa::new(Mode::Detached, &[], None);

impl Isa {
    pub(super) const fn new(
        mode: Mode,
        lineage: &'static [u32],
        blueprint: Option<&'static Blueprint>,
    ) -> Self {
        Self {
            codes: Table::new(),
            lineage,
            class: OnceLock::new(),
            blueprint,
            responders: Table::new(),
            routes: Table::new(),
            mode,
            zombie: OnceLock::new(),
            guards: Guards::new(),
        }
    }

    /// Ties the knot between a new class and the isa of its instances.
    pub(super) fn bind(&self, class: Class) {
        self.class.get_or_init(|| class);
    }

    /// Another isa for the same class, with empty caches.
    pub(crate) fn twin(&self, mode: Mode) -> &'static Self {
        let class = self.class.clone();
        Box::leak(Box::new(Self { class, ..Self::new(mode, self.lineage, self.blueprint) }))
    }

    pub(crate) fn zombie(&self) -> &'static Self {
        self.zombie.get_or_init(|| self.twin(Mode::Zombie))
    }

    /// `None` for [`DETACHED`].
    #[inline]
    pub(crate) fn class(&self) -> Option<Class> {
        self.class.get().copied()
    }

    #[inline]
    pub(crate) fn is_kind_of(&self, class: Class) -> bool {
        self.lineage.get(class.0.depth as usize) == Some(&class.0.index)
    }
}

/// What a class has for a selector: the key with its method's own signature, flagged if the method
/// is private.
pub(crate) type Responder = Flagged<Key>;
