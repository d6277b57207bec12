//! [`DispatchTable`]: what an object's header points to, and all that a cached send reads.
//!
//! A table's caches are read without locks, and written only by [`cache`](super::cache).
//!
//! # Slots
//!
//! A table is followed in memory by its *slots*, one for each method that is declared for its class
//! or a superclass. They serve typed sends as a vtable serves `dyn` calls.
//!
//! 1. Start-up gives each declaration a slot number. No two instance methods of one line of classes
//!    share one, and every table has those of both roots, since any object can be seen as `Object`.
//! 2. Slot 0 is always empty. It is the number of a declaration before start-up, and of one for
//!    which no number is left.
//! 3. The slot of an instance method is empty, holds [`DECLARED_BODY`], or holds other code with the
//!    declaration's signature.
//! 4. A local class leaves the slots of `Object`'s methods empty, since any thread may have an
//!    `&Object`. Its other slots are reached only through a reference that stays on its thread.
//! 5. The slot of a class method is empty, or holds the address of its declaration. Any class can be
//!    passed to a typed class method, so the slot must say whose it is.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::ptr::{self, NonNull};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr};

use super::Class;
use super::cache::SlowEntry;
use super::descriptor::Declaration;
use crate::object::heap::Blueprint;
use crate::sync::table::{Flagged, MARK, Table};
use crate::types::abi::Code;
use crate::types::signature::TypedSel;

/// The most slots that a table has. A typed send of a method past them is not inlined.
pub(crate) const MAX_SLOTS: usize = 4096;

/// In a slot: the method is the body that was written in its declaration.
const DECLARED_BODY: usize = usize::MAX;

type Slot = AtomicPtr<()>;

#[repr(C, align(64))]
pub(crate) struct DispatchTable {
    /// By [`code_key`](Self::code_key): code that takes this table's objects and that signature.
    pub(crate) codes: Table<Code>,
    /// The index of each ancestor by its depth, the class itself last.
    pub(super) lineage: &'static [u32],
    class: OnceLock<Class>,
    /// `None` for a metaclass.
    pub(crate) blueprint: Option<&'static Blueprint>,
    /// By selector: whether there is a method, and its signature.
    pub(crate) methods: Table<MethodInfo>,
    /// By typed selector: what to do where there is no plain code to call.
    pub(crate) slow_entries: Table<&'static SlowEntry>,
    pub(crate) kind: TableKind,
    /// Whether this table's objects stay on one thread.
    pub(crate) is_local: bool,
    /// Set once the table is known to take messages: it is live, and its class is initialized.
    pub(super) is_ready: AtomicBool,
    /// The position of this table's writer among those of its class.
    pub(super) writer: u16,
    slot_count: u32,
    deallocated: OnceLock<&'static DispatchTable>,
}

/// Which objects a table is for. A class has one ordinary table, and the others as it needs them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TableKind {
    Ordinary,
    /// Objects that have interceptions of their own.
    PerObject,
    /// Objects that a `#[dealloc]` hook kept a handle to. The caches stay empty.
    Deallocated,
    /// Values that are not inside an `Id`. The caches stay empty.
    Detached,
}

/// What a class has for a selector: its method's own typed selector, flagged if it is not public.
pub(crate) type MethodInfo = Flagged<TypedSel>;

/// What an instance method's slot says.
#[derive(Clone, Copy)]
pub(crate) struct SlotContents(*const ());

impl SlotContents {
    /// Whether the method is the body that was declared with the slot.
    #[inline(always)]
    pub(crate) fn is_declared_body(self) -> bool {
        self.0.addr() == DECLARED_BODY
    }

    /// The method, if it is known and is some other code.
    #[inline(always)]
    pub(crate) fn other_code(self) -> Option<Code> {
        if self.is_declared_body() { None } else { Code::new(self.0) }
    }
}

/// A value of any class may be detached, so this table has every slot.
#[repr(C)]
struct Detached(DispatchTable, [Slot; MAX_SLOTS]);

static DETACHED_WITH_SLOTS: Detached = Detached(
    DispatchTable::new(TableKind::Detached, &[], None, MAX_SLOTS),
    [const { Slot::new(ptr::null_mut()) }; _],
);

/// The table of every value that is not inside an `Id`.
pub(crate) const DETACHED: &DispatchTable = &DETACHED_WITH_SLOTS.0;

impl DispatchTable {
    const fn new(
        kind: TableKind,
        lineage: &'static [u32],
        blueprint: Option<&'static Blueprint>,
        slot_count: usize,
    ) -> Self {
        Self {
            codes: Table::new(),
            lineage,
            class: OnceLock::new(),
            blueprint,
            methods: Table::new(),
            slow_entries: Table::new(),
            kind,
            is_local: matches!(blueprint, Some(blueprint) if blueprint.is_local()),
            is_ready: AtomicBool::new(false),
            writer: 0,
            slot_count: slot_count as u32,
            deallocated: OnceLock::new(),
        }
    }

    /// The ordinary table of a new class, which [`set_class`](Self::set_class) completes.
    pub(super) fn for_new_class(
        lineage: &'static [u32],
        blueprint: Option<&'static Blueprint>,
        slot_count: usize,
    ) -> &'static Self {
        Self::new(TableKind::Ordinary, lineage, blueprint, slot_count).allocate()
    }

    /// A class and its table point to each other, so the table learns of the class afterwards.
    pub(super) fn set_class(&self, class: Class) {
        self.class.get_or_init(|| class);
    }

    /// Another table for the same class, with empty caches.
    pub(super) fn sibling(&self, kind: TableKind, writer: u16) -> &'static Self {
        let empty = Self::new(kind, self.lineage, self.blueprint, self.slot_count());
        Self { class: self.class.clone(), writer, ..empty }.allocate()
    }

    /// The table for objects of this class whose `#[dealloc]` hooks have run.
    pub(crate) fn deallocated(&self) -> &'static Self {
        self.deallocated.get_or_init(|| self.sibling(TableKind::Deallocated, 0))
    }

    /// Moves the table to the heap for good, in front of its empty slots.
    fn allocate(self) -> &'static Self {
        let slots = Layout::array::<Slot>(self.slot_count());
        let layout = slots.and_then(|slots| Layout::new::<Self>().extend(slots));
        let (layout, _) = layout.expect("a table has few enough slots to fit in memory");
        // SAFETY: the layout is not empty and starts with room for a table. Zeroes are empty slots,
        // and the memory is never freed.
        unsafe {
            let Some(table) = NonNull::new(alloc::alloc_zeroed(layout).cast::<Self>()) else {
                alloc::handle_alloc_error(layout)
            };
            table.expose_provenance();
            table.write(self);
            table.as_ref()
        }
    }

    /// `None` for [`DETACHED`].
    #[inline]
    pub(crate) fn class(&self) -> Option<Class> {
        self.class.get().copied()
    }

    /// The class, unless this table's objects take no messages.
    #[inline]
    pub(crate) fn live_class(&self) -> Option<Class> {
        self.class().filter(|_| self.kind != TableKind::Deallocated)
    }

    /// The key of `message` in the code cache. In a local class's it has the mark, so that a search
    /// for the plain address finds nothing, and only a sender who has checked the thread gets the code.
    #[inline(always)]
    pub(crate) fn code_key(&self, message: &'static TypedSel) -> usize {
        message.address() | if self.is_local { MARK } else { 0 }
    }

    /// False may be a wrong answer until the first look-up.
    #[inline(always)]
    pub(crate) fn is_ready(&self) -> bool {
        self.is_ready.load(Acquire)
    }

    #[inline]
    pub(crate) fn is_kind_of(&self, class: Class) -> bool {
        self.lineage.get(class.0.depth as usize) == Some(&class.0.index)
    }

    #[inline(always)]
    pub(super) fn slot_count(&self) -> usize {
        self.slot_count as usize
    }

    #[inline(always)]
    pub(crate) fn has_slot(&self, declaration: &Declaration) -> bool {
        declaration.slot() < self.slot_count()
    }

    /// # Safety
    /// `number` is below the slot count.
    #[inline(always)]
    unsafe fn slot(&self, number: usize) -> &Slot {
        // A reference to the table does not reach the slots behind it, so this goes by the exposed
        // provenance of the whole. The optimiser drops the first line, which only a checker needs.
        (&raw const DETACHED_WITH_SLOTS).expose_provenance();
        let first = ptr::from_ref(self).expose_provenance() + size_of::<Self>();
        // SAFETY: a table is made only by `allocate` or in `Detached`, with its slots behind it.
        unsafe { &*ptr::with_exposed_provenance::<Slot>(first).add(number) }
    }

    /// What the instances of this table run for `declaration`.
    ///
    /// # Safety
    /// `declaration` is an instance method of `Object`, or of this table's class or a superclass; or
    /// this table is [`DETACHED`].
    #[inline(always)]
    pub(crate) unsafe fn instance_slot(&self, declaration: &Declaration) -> SlotContents {
        // SAFETY: a table has the slots of all those declarations (rule 1), and slot 0.
        SlotContents(unsafe { self.slot(declaration.slot()) }.load(Acquire))
    }

    /// Whether this table's class is known to run the body of the class method `declaration`.
    #[inline(always)]
    pub(crate) fn runs_class_method(&self, declaration: &Declaration) -> bool {
        let number = declaration.slot();
        // SAFETY: the slot is read only if it is in bounds.
        number < self.slot_count()
            && unsafe { self.slot(number) }.load(Acquire).addr()
                == ptr::from_ref(declaration).addr()
    }

    /// Records that the method for `declaration`, one of those in this table's slots, is `code`.
    pub(super) fn set_slot(&self, declaration: &Declaration, code: Option<Code>) {
        let number = declaration.slot();
        assert!((1..self.slot_count()).contains(&number), "the table has the declaration's slot");
        let is_declared_body = code.is_some() && code == declaration.code;
        let contents = match (declaration.is_class_method(), is_declared_body) {
            (false, true) => ptr::without_provenance(DECLARED_BODY),
            (false, false) => code.map_or(ptr::null(), Code::as_ptr),
            (true, true) => ptr::from_ref(declaration).cast(),
            (true, false) => ptr::null(),
        };
        // SAFETY: the number has just been checked.
        unsafe { self.slot(number) }.store(contents.cast_mut(), Release);
    }
}
