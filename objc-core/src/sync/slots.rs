//! Slots: words in which a thread announces the addresses that it is reading.
//!
//! A reader that writes only to its own slots shares no cache line with other readers. The price is
//! that a writer has to look through the slots of other threads.
//!
//! Each thread has a [`Row`] of slots, and only that thread writes to it. A [`Slot`] stands for the
//! sole use of one of them. Slots are given back in any order, and one that is never given back
//! just goes on announcing its address.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::atomic::Ordering::{self, Relaxed, Release};
use std::{array, iter, ptr};

use super::primitives::{AtomicUsize, SLOTS};

const ALL_FREE: u32 = u32::MAX >> (u32::BITS - SLOTS as u32);

/// One thread's slots. Each holds an address, or zero.
// Written at every read, so they share no cache line with anything else.
#[repr(align(64))]
pub(super) struct Row([AtomicUsize; SLOTS]);

/// The row of a thread that has none. Nothing is ever written to it.
static NO_ROW: Row = Row([const { AtomicUsize::new(0) }; _]);

impl Row {
    pub(super) fn new() -> Self {
        Self(array::from_fn(|_| AtomicUsize::default()))
    }

    /// The addresses that are announced at this moment.
    pub(super) fn announced(&self, order: Ordering) -> impl Iterator<Item = usize> {
        self.0.iter().map(move |slot| slot.load(order)).filter(|&address| address != 0)
    }
}

/// The use of one slot of this thread's row.
pub(super) struct Slot {
    index: u8,
    this_thread_only: PhantomData<*const ()>,
}

/// A thread's own view of its row, to be kept in a thread-local. It has no destructor.
pub(super) struct ThreadSlots {
    row: Cell<&'static Row>,
    /// A bit for each slot that can be taken. Zero while the thread has no row.
    free: Cell<u32>,
}

impl ThreadSlots {
    pub(super) const fn new() -> Self {
        Self { row: Cell::new(&NO_ROW), free: Cell::new(0) }
    }

    /// Starts to use `row`, which announces nothing and belongs to no other thread.
    pub(super) fn adopt(&self, row: &'static Row) {
        self.row.set(row);
        self.free.set(ALL_FREE);
    }

    /// Stops using the row, unless a slot is still taken. Returns whether it did.
    #[must_use]
    pub(super) fn give_up_row(&self) -> bool {
        let is_unused = self.free.get() == ALL_FREE;
        if is_unused {
            self.row.set(&NO_ROW);
            self.free.set(0);
        }
        is_unused
    }

    #[inline]
    pub(super) fn owns(&self, row: &Row) -> bool {
        ptr::eq(self.row.get(), row)
    }

    /// A free slot, if there is one.
    #[inline(always)]
    pub(super) fn take(&self) -> Option<Slot> {
        let free = self.free.get();
        if free == 0 {
            return None;
        }
        self.free.set(free & (free - 1));
        Some(Slot { index: free.trailing_zeros() as u8, this_thread_only: PhantomData })
    }

    /// The word in which the holder of `slot` announces an address.
    #[inline(always)]
    pub(super) fn word(&self, slot: &Slot) -> &'static AtomicUsize {
        &self.row.get().0[usize::from(slot.index) % SLOTS]
    }

    /// Withdraws what `slot` announces, and frees it.
    #[inline(always)]
    pub(super) fn give_back(&self, slot: Slot) {
        self.word(&slot).store(0, Release);
        self.free.set(self.free.get() | 1_u32.wrapping_shl(slot.index.into()));
    }

    /// The addresses that this thread announces. Looks only at the slots that are taken.
    #[inline]
    pub(super) fn announced(&self) -> impl Iterator<Item = usize> {
        self.taken().map(|slot| self.word(&slot).load(Relaxed))
    }

    /// Frees the slots that announce `address`, all of which must have been leaked.
    #[inline]
    pub(super) fn reclaim_leaked(&self, address: usize) {
        for slot in self.taken() {
            if self.word(&slot).load(Relaxed) == address {
                self.give_back(slot);
            }
        }
    }

    #[inline]
    fn taken(&self) -> impl Iterator<Item = Slot> {
        let taken = if self.owns(&NO_ROW) { 0 } else { ALL_FREE & !self.free.get() };
        set_bits(taken).map(|index| Slot { index: index as u8, this_thread_only: PhantomData })
    }
}

/// The position of each bit that is set in `bits`, lowest first.
#[inline]
pub(super) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}
