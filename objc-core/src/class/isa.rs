//! [`Isa`]: what an object's header points to, and all that a send reads.
//!
//! A class has one isa for its instances, and may have two more that report the same class: one for
//! objects with interceptions of their own, and one for objects that outlive their `dealloc`.
//!
//! The three tables and the guards are caches. They are read without locks, and written only by
//! [`send::cache`](crate::send::cache) under the runtime lock.
#![allow(unsafe_code)]

use std::num::NonZero;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Class;
use super::descriptor::Declaration;
use crate::object::heap::Blueprint;
use crate::send::cache::Route;
use crate::sync::table::{Table, Word};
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

/// What a class has for a selector.
#[derive(Clone, Copy)]
pub(crate) enum Responder {
    Missing,
    /// `key` has the method's own signature.
    Method {
        key: &'static Key,
        public: bool,
    },
}

impl Responder {
    /// The bit that a key's alignment leaves free.
    const PUBLIC: usize = 1;
    /// No key has this address.
    const MISSING: NonZero<usize> = NonZero::<usize>::MIN;

    #[inline]
    pub(crate) fn key(self) -> Option<&'static Key> {
        match self {
            Self::Missing => None,
            Self::Method { key, .. } => Some(key),
        }
    }
}

impl Word for Responder {
    fn into_raw(self) -> NonNull<()> {
        match self {
            Self::Missing => NonNull::without_provenance(Self::MISSING),
            Self::Method { key, public } => {
                let tag = if public { Self::PUBLIC } else { 0 };
                NonNull::from(key).cast().map_addr(|address| address | tag)
            }
        }
    }

    #[inline(always)]
    unsafe fn from_raw(raw: NonNull<()>) -> Self {
        if raw.addr() == Self::MISSING {
            return Self::Missing;
        }
        let key = raw.as_ptr().map_addr(|address| address & !Self::PUBLIC).cast::<Key>();
        // SAFETY: without its tag, this is the reference that `into_raw` was given.
        Self::Method { key: unsafe { &*key }, public: raw.addr().get() & Self::PUBLIC != 0 }
    }
}

/// Some of the declarations whose own bodies an isa runs, so that a typed send needs one comparison
/// and no look-up. Each has one place, by its address, which the first to need it gets. Written
/// under the runtime lock.
pub(crate) struct Guards([AtomicPtr<Declaration>; 32]);

impl Guards {
    const fn new() -> Self {
        Self([const { AtomicPtr::new(ptr::null_mut()) }; _])
    }

    #[inline(always)]
    fn place(&self, declaration: &Declaration) -> &AtomicPtr<Declaration> {
        &self.0[ptr::from_ref(declaration).addr() / align_of::<Declaration>() % 32]
    }

    #[inline(always)]
    pub(crate) fn admit(&self, declaration: &Declaration) -> bool {
        self.place(declaration).load(Acquire).cast_const() == declaration
    }

    /// Notes whether the isa runs the declared body from now on.
    pub(crate) fn update(&self, declaration: &'static Declaration, runs_declared_body: bool) {
        let place = self.place(declaration);
        if runs_declared_body && place.load(Relaxed).is_null() {
            place.store(ptr::from_ref(declaration).cast_mut(), Release);
        } else if !runs_declared_body && self.admit(declaration) {
            place.store(ptr::null_mut(), Release);
        }
    }
}
