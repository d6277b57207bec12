//! What the locks know about each thread: its number, and which locks it is reading.
//!
//! A thread registers on its first use of a lock. It gets a number that no thread has had for the
//! last 2³¹ registrations and that no running thread has, and a row of [slots](crate::sync::slots).
//! Rows are listed in *groups*, chosen by the thread's number, so that a lock can say in one bit
//! for each group where its readers may be. A row is never freed: it goes to a later thread.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::{iter, ptr};

use super::fencing::Fencing;
use crate::sync::primitives::{AtomicPtr, AtomicU32, GROUPS};
use crate::sync::slots::{Row, Slot, ThreadSlots, set_bits};

/// Thread numbers leave the top bit of a lock's word free.
const MAX_NUMBER: u32 = u32::MAX >> 1;

static REGISTRATIONS: AtomicU32 = AtomicU32::new(0);
/// The newest record of each group.
static NEWEST: [AtomicPtr<Record>; GROUPS] = [const { AtomicPtr::new(ptr::null_mut()) }; _];

/// Stands in for the record of a thread that has none, and so no slot to announce in.
static NO_FENCING: Fencing = Fencing::new();

struct Record {
    row: Row,
    fencing: Fencing,
    /// The number of the thread that has the row, or zero.
    owner: AtomicU32,
    older: AtomicPtr<Record>,
}

pub(super) struct ThisThread {
    /// Zero until the thread registers.
    number: Cell<u32>,
    group_bit: Cell<u32>,
    pub(super) slots: ThreadSlots,
    fencing: Cell<&'static Fencing>,
    /// How many reads without a slot this thread has open, by the address of the lock.
    counted_reads: ManuallyDrop<RefCell<BTreeMap<usize, usize>>>,
}

thread_local! {
    static THIS_THREAD: ThisThread = const {
        ThisThread {
            number: Cell::new(0),
            group_bit: Cell::new(0),
            slots: ThreadSlots::new(),
            fencing: Cell::new(&NO_FENCING),
            counted_reads: ManuallyDrop::new(RefCell::new(BTreeMap::new())),
        }
    };
    static LEASE: Lease = Lease::new();
}

/// Works while the thread ends too, as `THIS_THREAD` has no destructor.
#[inline(always)]
pub(super) fn with_this_thread<R>(visit: impl FnOnce(&ThisThread) -> R) -> R {
    // Only the address is taken inside, so that the access is small enough to be inlined.
    let Ok(thread) = THIS_THREAD.try_with(ptr::from_ref) else { unreachable!() };
    // SAFETY: a thread-local with no destructor lives as long as its thread, which is this one.
    visit(unsafe { &*thread })
}

impl ThisThread {
    /// Zero if the thread has not registered.
    #[inline(always)]
    pub(super) fn number(&self) -> u32 {
        self.number.get()
    }

    /// Zero if the thread has not registered.
    #[inline(always)]
    pub(super) fn group_bit(&self) -> u32 {
        self.group_bit.get()
    }

    #[inline]
    pub(super) fn register(&self) {
        if self.number() == 0 {
            self.register_now();
        }
    }

    #[cold]
    fn register_now(&self) {
        let number = unused_number();
        self.number.set(number);
        self.group_bit.set(1 << group_of(number));
        // This fails only in a thread that is ending, which then reads without slots.
        let _ = LEASE.try_with(|_| ());
    }

    /// Announces `lock` in `slot`, and passes the reader's half of the barrier.
    #[inline(always)]
    pub(super) fn announce(&self, slot: &Slot, lock: usize) {
        self.slots.word(slot).store(lock, Release);
        self.fencing.get().after_announcing();
    }

    pub(super) fn begin_counted_read(&self, lock: usize) {
        *self.counted_reads.borrow_mut().entry(lock).or_default() += 1;
    }

    pub(super) fn end_counted_read(&self, lock: usize) {
        let mut reads = self.counted_reads.borrow_mut();
        if let Entry::Occupied(mut count) = reads.entry(lock) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
        if reads.is_empty() {
            // An empty map keeps a node, and nothing drops this one.
            *reads = BTreeMap::new();
        }
    }

    pub(super) fn has_counted_read(&self, lock: usize) -> bool {
        self.counted_reads.borrow().contains_key(&lock)
    }

    /// The address of every lock that this thread is reading.
    pub(super) fn locks_read(&self) -> Vec<usize> {
        self.slots.announced().chain(self.counted_reads.borrow().keys().copied()).collect()
    }

    /// Whether any thread in one of `groups`, a set of group bits, announces `lock`.
    #[inline]
    pub(super) fn is_announced(&self, lock: usize, groups: u32) -> bool {
        if groups == self.group_bit() && self.is_alone_in_group() {
            self.announces(lock)
        } else {
            self.is_announced_anywhere(lock, groups)
        }
    }

    #[inline]
    pub(super) fn announces(&self, lock: usize) -> bool {
        self.slots.announced().any(|address| address == lock)
    }

    #[inline]
    fn is_alone_in_group(&self) -> bool {
        let group = self.group_bit().trailing_zeros() as usize;
        records(group).all(|record| self.slots.owns(&record.row))
    }

    fn is_announced_anywhere(&self, lock: usize, groups: u32) -> bool {
        set_bits(groups).flat_map(records).any(|record| {
            if self.slots.owns(&record.row) {
                return self.announces(lock);
            }
            record.fencing.before_scanning();
            record.row.announced(SeqCst).any(|address| address == lock)
        })
    }
}

fn group_of(number: u32) -> usize {
    number as usize % GROUPS
}

fn unused_number() -> u32 {
    loop {
        let number = REGISTRATIONS.fetch_add(1, Relaxed) % MAX_NUMBER + 1;
        if records(group_of(number)).all(|record| record.owner.load(Relaxed) != number) {
            return number;
        }
    }
}

#[inline]
fn records(group: usize) -> impl Iterator<Item = &'static Record> {
    // SAFETY: each link is null or comes from `add_record`, which leaks the record.
    let follow = |link: &AtomicPtr<Record>| unsafe { link.load(SeqCst).as_ref() };
    iter::successors(follow(&NEWEST[group]), move |record| follow(&record.older))
}

fn add_record(owner: u32) -> &'static Record {
    let record: &Record = Box::leak(Box::new(Record {
        row: Row::new(),
        fencing: Fencing::new(),
        owner: AtomicU32::new(owner),
        older: AtomicPtr::new(ptr::null_mut()),
    }));
    let link_in = |older| {
        record.older.store(older, Relaxed);
        Some(ptr::from_ref(record).cast_mut())
    };
    let _ = NEWEST[group_of(owner)].try_update(SeqCst, Acquire, link_in);
    record
}

/// A thread's hold on its record, which ends with the thread.
struct Lease(&'static Record);

impl Lease {
    fn new() -> Self {
        with_this_thread(|thread| {
            let number = thread.number();
            let take_over = |record: &&Record| {
                record.owner.compare_exchange(0, number, Acquire, Relaxed).is_ok()
            };
            let spare = records(group_of(number)).find(take_over);
            let record = spare.unwrap_or_else(|| add_record(number));
            thread.slots.adopt(&record.row);
            thread.fencing.set(&record.fencing);
            record.fencing.use_light_barrier();
            Self(record)
        })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // A guard may have been leaked, or be in a thread-local that is dropped later.
        if with_this_thread(|thread| thread.slots.give_up_row()) {
            self.0.fencing.stop_reading();
            self.0.owner.store(0, Release);
        }
    }
}
