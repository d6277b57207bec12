//! Process-wide maps to immortal records, with a lock-free path for keys that were seen before.

use std::hash::{BuildHasher, Hash};
use std::sync::LazyLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use dashmap::DashMap;
use foldhash::fast::{FixedState, RandomState};
use parking_lot::Mutex;

use super::table::{Table, Writer};

/// A map whose records are never removed, fronted by a [`Table`] from a hint to the record.
pub(crate) struct Registry<K, V: 'static> {
    records: LazyLock<DashMap<K, &'static V, RandomState>>,
    hints: Table<&'static V>,
    writer: Mutex<Option<Writer<&'static V>>>,
}

impl<K: Hash + Eq, V: Sync> Registry<K, V> {
    pub(crate) const fn new() -> Self {
        Self {
            records: LazyLock::new(DashMap::default),
            hints: Table::new(),
            writer: Mutex::new(None),
        }
    }

    /// The record of `key`, if need be made by `create`, which must not use this registry.
    pub(crate) fn get_or_insert(&self, key: K, create: impl FnOnce() -> V) -> &'static V {
        self.get_or_file(key, || Box::leak(Box::new(create())))
    }

    fn get_or_file(&self, key: K, create: impl FnOnce() -> &'static V) -> &'static V {
        *self.records.entry(key).or_insert_with(create)
    }

    #[inline]
    pub(crate) fn hinted(&self, hint: usize) -> Option<&'static V> {
        self.hints.get(hint)
    }

    pub(crate) fn remember(&'static self, hint: usize, record: &'static V) {
        let mut writer = self.writer.lock();
        writer.get_or_insert_with(|| Writer::new(&self.hints)).set(hint, Some(record));
    }
}

/// A record that knows the name it is filed under.
pub(crate) trait Named: Sync + 'static {
    fn name(&self) -> &'static str;
}

/// A [`Registry`] by name. Looking a name up leaves no trace unless it is there.
pub(crate) struct Names<V: 'static> {
    registry: Registry<&'static str, V>,
    /// One bit for each name, by its hint, so that most unknown names are refused without a lock.
    filter: [AtomicUsize; 1024],
}

#[inline]
fn hint(name: &str) -> usize {
    FixedState::default().hash_one(name) as usize | 1
}

impl<V: Named> Names<V> {
    pub(crate) const fn new() -> Self {
        Self { registry: Registry::new(), filter: [const { AtomicUsize::new(0) }; _] }
    }

    /// As [`Registry::get_or_insert`].
    pub(crate) fn get_or_insert(
        &self,
        name: &'static str,
        create: impl FnOnce() -> V,
    ) -> &'static V {
        self.get_or_file(name, || Box::leak(Box::new(create())))
    }

    /// Nobody finds the name until `create` has returned.
    pub(crate) fn get_or_file(
        &self,
        name: &'static str,
        create: impl FnOnce() -> &'static V,
    ) -> &'static V {
        let (word, bit) = self.bit(hint(name));
        if word.load(Relaxed) & bit == 0 {
            word.fetch_or(bit, Relaxed);
        }
        self.registry.get_or_file(name, create)
    }

    #[inline]
    pub(crate) fn find(&'static self, name: &str) -> Option<&'static V> {
        let hint = hint(name);
        match self.registry.hinted(hint) {
            Some(record) if record.name() == name => Some(record),
            _ => self.find_unhinted(name, hint),
        }
    }

    #[cold]
    fn find_unhinted(&'static self, name: &str, hint: usize) -> Option<&'static V> {
        let (word, bit) = self.bit(hint);
        if word.load(Relaxed) & bit == 0 {
            return None;
        }
        let record = *self.registry.records.get(name)?;
        self.registry.remember(hint, record);
        Some(record)
    }

    fn bit(&self, hint: usize) -> (&AtomicUsize, usize) {
        let (index, width) = (hint >> 1, usize::BITS as usize);
        (&self.filter[index / width % self.filter.len()], 1 << (index % width))
    }
}
