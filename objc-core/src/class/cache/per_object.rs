//! The dispatch tables of objects that have interceptions of their own.
//!
//! Objects of one class that intercept the same selectors share a table. It sends those selectors
//! through the receiver's [own chain](OwnChain), and is an ordinary table for all others.
//!
//! Tables are never freed, so a class has a limited number. Objects that need one more, or that
//! intercept very many selectors, share the class's *overflow table*, which has all their selectors.

use super::CacheWriter;
use crate::class::Class;
use crate::class::dispatch_table::{DispatchTable, TableKind};
use crate::class::own_chains::OwnChain;
use crate::class::runtime::Locked;
use crate::object::header::Object;
use crate::object::heap;
use crate::types::selector::Sel;

const MAX_TABLES: usize = 256;
const MAX_SELECTORS: usize = 16;

impl Locked {
    /// Gives `object` the table of `class` that its own interceptions call for. `changed` is the
    /// selector whose interceptions have just changed, if that is the reason.
    pub(crate) fn choose_table(&mut self, object: &Object, class: Class, changed: Option<Sel>) {
        if object.table().live_class().is_none() {
            return;
        }
        let table = match changed {
            // Listing very many selectors at each change would take quadratic time.
            Some(selector)
                if self.is_overflow_table(class, object.table())
                    && OwnChain::count_in_use(object) > MAX_SELECTORS =>
            {
                self.overflow_table(class, &[selector])
            }
            _ => self.table_for(class, &OwnChain::selectors_in_use(object)),
        };
        heap::set_table(object, table);
    }

    fn table_for(&mut self, class: Class, selectors: &[Sel]) -> &'static DispatchTable {
        if selectors.is_empty() {
            return class.table();
        }
        let has_just_these = |writer: &&CacheWriter| {
            writer.per_object.len() == selectors.len()
                && selectors.iter().all(|selector| writer.per_object.contains(selector))
                && !self.is_overflow_table(class, writer.table)
        };
        let writers = &self[class].cache_writers;
        if let Some(writer) = writers.iter().find(has_just_these) {
            return writer.table;
        }
        if writers.len() >= MAX_TABLES || selectors.len() > MAX_SELECTORS {
            return self.overflow_table(class, selectors);
        }
        let table = self.add_table(class);
        self.writer(class, table).per_object.extend(selectors);
        table
    }

    fn is_overflow_table(&self, class: Class, table: &DispatchTable) -> bool {
        self[class].overflow_table.is_some_and(|overflow| std::ptr::eq(overflow, table))
    }

    /// The overflow table of `class`, once it has `selectors`.
    fn overflow_table(&mut self, class: Class, selectors: &[Sel]) -> &'static DispatchTable {
        let table = self[class].overflow_table.unwrap_or_else(|| self.add_table(class));
        self[class].overflow_table = Some(table);
        let (runtime, retired) = self.split();
        let writer = runtime.writer(class, table);
        for &selector in selectors {
            if writer.per_object.insert(selector) {
                writer.clear(selector, retired);
            }
        }
        table
    }

    fn add_table(&mut self, class: Class) -> &'static DispatchTable {
        // The ordinary table's writer comes first.
        self.writer(class, class.table());
        let writers = &mut self[class].cache_writers;
        let table = class.table().sibling(TableKind::PerObject, writers.len() as u16);
        writers.push(CacheWriter::new(table));
        table
    }
}
