//! The caches in a [`DispatchTable`]: a send [fills](fill) them from the method tables, and a change
//! empties the entries that it affects.
//!
//! 1. Both happen under the runtime lock. A change has emptied its entries before it releases the
//!    lock, so a send that starts afterwards misses, and sees the change. So does a send that misses
//!    meanwhile, which is why several changes under one lock are one step for every thread.
//! 2. Code or a chain is cached for a typed selector only if it takes that signature as it is, or
//!    beside the adapter that was planned for it.
//! 3. Nothing that can be called is cached until the class is initialized.

mod entry;
mod fill;
mod per_object;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

pub(crate) use self::entry::SlowEntry;
pub(crate) use self::fill::{Callee, Found};
use super::Class;
use super::descriptor::Declaration;
use super::dispatch_table::{DispatchTable, MethodInfo};
use super::methods::MethodEntry;
use super::runtime::{Locked, Runtime};
use crate::sync::hazard::Retired;
use crate::sync::table::Writer;
use crate::types::abi::Code;
use crate::types::selector::Sel;
use crate::types::signature::TypedSel;

/// A method that has changed this often is cached again only after [`SENDS_BEFORE_CACHING`] sends
/// with no change between. Emptying an entry disturbs the threads that read its neighbours, and
/// freeing a cached chain interrupts them, so a method that keeps changing is best left uncached.
const FREQUENT_CHANGES: u8 = 8;
const SENDS_BEFORE_CACHING: u8 = 16;

/// Written only under the runtime lock.
static CHANGES: AtomicUsize = AtomicUsize::new(0);

/// A number that is different after each change that may have added or removed a method.
pub(super) fn change_count() -> usize {
    CHANGES.load(Relaxed)
}

/// The writing side of one dispatch table's caches.
pub(crate) struct CacheWriter {
    table: &'static DispatchTable,
    codes: Writer<Code>,
    slow_entries: Writer<&'static SlowEntry>,
    methods: Writer<MethodInfo>,
    selectors: HashMap<Sel, Cached>,
    /// The selectors for which this table's objects may have interceptions of their own.
    per_object: HashSet<Sel>,
}

/// What one table has cached for one selector.
#[derive(Default)]
struct Cached {
    /// Each typed selector whose entries are filled, with its declaration if that has a slot here.
    messages: SmallVec<(&'static TypedSel, Option<&'static Declaration>), 1>,
    has_method_info: bool,
    changes: u8,
    sends_since_change: u8,
}

impl Cached {
    /// Counts a send that missed, and says whether the method has been stable enough to cache.
    #[inline]
    fn count_send(&mut self) -> bool {
        self.sends_since_change = self.sends_since_change.saturating_add(1);
        self.changes < FREQUENT_CHANGES || self.sends_since_change > SENDS_BEFORE_CACHING
    }
}

impl CacheWriter {
    fn new(table: &'static DispatchTable) -> Self {
        Self {
            table,
            codes: Writer::new(&table.codes),
            slow_entries: Writer::new(&table.slow_entries),
            methods: Writer::new(&table.methods),
            selectors: HashMap::default(),
            per_object: HashSet::default(),
        }
    }

    /// Puts `code` in the place of the plain code that is cached for `selector`.
    #[inline]
    fn replace_code(&mut self, selector: Sel, code: Code) {
        let Some(cached) = self.selectors.get(&selector) else { return };
        for &(message, declaration) in &cached.messages {
            if self.table.codes.get(self.table.code_key(message)).is_some() {
                self.codes.set(self.table.code_key(message), Some(code));
                if let Some(declaration) = declaration {
                    self.table.set_slot(declaration, Some(code));
                }
            } else if let Some(entry) = self.table.slow_entries.get(message.address())
                && entry.adapted_code.get().is_some()
            {
                entry.adapted_code.set(Some(code));
            }
        }
    }

    /// Empties every entry for `selector`.
    #[inline]
    fn clear(&mut self, selector: Sel, retired: &mut Retired) {
        let Some(cached) = self.selectors.get_mut(&selector) else { return };
        cached.changes = cached.changes.saturating_add(1);
        cached.sends_since_change = 0;
        if std::mem::take(&mut cached.has_method_info) {
            self.methods.set(selector.address(), None);
        }
        while let Some((message, declaration)) = cached.messages.pop() {
            if let Some(declaration) = declaration {
                self.table.set_slot(declaration, None);
            }
            self.codes.set(self.table.code_key(message), None);
            if let Some(entry) = self.table.slow_entries.get(message.address()) {
                entry.clear(retired);
            }
        }
    }
}

impl Runtime {
    /// The writer of `table`, which is a table of `class` that takes messages.
    #[inline]
    fn writer(&mut self, class: Class, table: &DispatchTable) -> &mut CacheWriter {
        let writers = &mut self[class].cache_writers;
        if writers.is_empty() {
            writers.reserve_exact(1);
            writers.push(CacheWriter::new(class.table()));
        }
        &mut writers[usize::from(table.writer)]
    }

    /// Visits the writers of `class`, and of the subclasses that inherit `selector` from it.
    #[inline]
    fn for_each_heir(
        &mut self,
        class: Class,
        selector: Sel,
        mut visit: impl FnMut(&mut CacheWriter),
    ) {
        let mut pending = Vec::new();
        let mut next = Some(class);
        while let Some(class) = next {
            self[class].cache_writers.iter_mut().for_each(&mut visit);
            for &subclass in &self[class].subclasses {
                if !self[subclass].methods.get(&selector).is_some_and(MethodEntry::answers) {
                    pending.push(subclass);
                }
            }
            next = pending.pop();
        }
    }
}

impl Locked {
    /// Follows a change to `class`'s own method for `selector`: empties its entries, and those of
    /// the subclasses that inherit it.
    #[inline]
    pub(crate) fn invalidate(&mut self, class: Class, selector: Sel) {
        CHANGES.store(change_count().wrapping_add(1), Relaxed);
        let (runtime, retired) = self.split();
        runtime.for_each_heir(class, selector, |writer| writer.clear(selector, retired));
    }

    /// As [`invalidate`](Self::invalidate), for a change that has only put other plain `code` in the
    /// place of plain code. The entries stay filled, so no send misses.
    #[inline]
    pub(crate) fn replace_code(&mut self, class: Class, selector: Sel, code: Code) {
        self.for_each_heir(class, selector, |writer| writer.replace_code(selector, code));
    }
}
