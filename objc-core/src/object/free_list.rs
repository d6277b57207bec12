//! Memory that local objects have left, which their thread keeps for the next ones.
//!
//! A program that builds and frees trees of objects spends most of that time in the allocator. So a
//! thread that makes local objects keeps up to [`CAPACITY`] bytes of their blocks, until it ends.
//!
//! Invariant: each block in the list for a size came from the global allocator with that size and
//! [`ALIGN`], belongs to the list, and starts with a pointer to the next block or with null.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::{self, NonNull};

/// The alignment of the blocks that are kept, and the step between their sizes.
const ALIGN: usize = 8;
const MAX_SIZE: usize = 512;
const CAPACITY: usize = 1 << 20;

struct FreeList {
    /// The first block of each size.
    firsts: [Cell<*mut u8>; MAX_SIZE / ALIGN + 1],
    /// How many more bytes may be kept.
    room: Cell<usize>,
}

thread_local! {
    /// It has no destructor, and no room before `LEASE` is made or after that is dropped.
    static FREE_LIST: FreeList = const { FreeList::new(0) };
    static LEASE: Lease = Lease::new();
}

impl FreeList {
    const fn new(room: usize) -> Self {
        Self { firsts: [const { Cell::new(ptr::null_mut()) }; _], room: Cell::new(room) }
    }

    #[inline(always)]
    fn first(&self, layout: Layout) -> Option<&Cell<*mut u8>> {
        let is_kept = layout.align() == ALIGN && layout.size().is_multiple_of(ALIGN);
        self.firsts.get(layout.size() / ALIGN).filter(|_| is_kept)
    }

    #[inline(always)]
    fn take(&self, layout: Layout) -> Option<NonNull<u8>> {
        let first = self.first(layout)?;
        let block = NonNull::new(first.get())?;
        // SAFETY: a listed block starts with the pointer to the next.
        first.set(unsafe { block.cast::<*mut u8>().read() });
        self.room.update(|room| room + layout.size());
        Some(block)
    }

    /// Returns whether the block was kept.
    ///
    /// # Safety
    /// As for [`free`].
    #[inline(always)]
    unsafe fn keep(&self, block: NonNull<u8>, layout: Layout) -> bool {
        let Some(first) = self.first(layout) else { return false };
        let Some(room) = self.room.get().checked_sub(layout.size()) else { return false };
        self.room.set(room);
        // SAFETY: the block is ours, and at least `ALIGN` bytes long, which a pointer fits in.
        unsafe { block.cast::<*mut u8>().write(first.replace(block.as_ptr())) };
        true
    }

    /// Frees every block, and keeps none from now on.
    fn close(&self) {
        for size in (ALIGN..=MAX_SIZE).step_by(ALIGN) {
            let layout = Layout::from_size_align(size, ALIGN).expect("the size is small");
            while let Some(block) = self.take(layout) {
                // SAFETY: the block came from the global allocator with this layout.
                unsafe { alloc::dealloc(block.as_ptr(), layout) };
            }
        }
        self.room.set(0);
    }
}

struct Lease;

impl Lease {
    fn new() -> Self {
        // A debug build keeps nothing, so that sanitizers and leak checkers see each object go.
        let room = if cfg!(any(debug_assertions, miri)) { 0 } else { CAPACITY };
        FREE_LIST.with(|list| list.room.set(room));
        Self
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        FREE_LIST.with(FreeList::close);
    }
}

/// As [`alloc::alloc`].
///
/// # Safety
/// `layout` is not empty.
#[inline(always)]
pub(super) unsafe fn allocate(layout: Layout) -> *mut u8 {
    if let Ok(Some(block)) = FREE_LIST.try_with(|list| list.take(layout)) {
        return block.as_ptr();
    }
    let _ = LEASE.try_with(|_| ());
    // SAFETY: the layout is not empty.
    unsafe { alloc::alloc(layout) }
}

/// As [`alloc::dealloc`], on any thread.
///
/// # Safety
/// `block` came from [`allocate`] with this layout, and nothing uses it any more.
#[inline(always)]
pub(super) unsafe fn free(block: NonNull<u8>, layout: Layout) {
    // SAFETY: the block is ours, and came from the global allocator with this layout.
    unsafe {
        if FREE_LIST.try_with(|list| list.keep(block, layout)) != Ok(true) {
            alloc::dealloc(block.as_ptr(), layout);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_gives_back_blocks_of_the_same_layout_and_keeps_only_what_it_has_room_for() {
        let list = FreeList::new(1000);
        let layout = |size, align| Layout::from_size_align(size, align).unwrap();
        let offer = |layout| {
            // SAFETY: the layout is not empty, and the new block is kept or freed once.
            unsafe {
                let block = NonNull::new(alloc::alloc(layout)).unwrap();
                let is_kept = list.keep(block, layout);
                if !is_kept {
                    alloc::dealloc(block.as_ptr(), layout);
                }
                is_kept.then_some(block)
            }
        };
        assert_eq!([offer(layout(520, 8)), offer(layout(64, 16))], [None, None]);

        let kept = [400, 400, 400].map(|size| offer(layout(size, 8)));
        assert_eq!(kept.map(|block| block.is_some()), [true, true, false]);
        assert_eq!([list.take(layout(392, 8)), list.take(layout(400, 16))], [None, None]);
        let taken = list.take(layout(400, 8));
        assert_eq!(taken, kept[1]);
        // SAFETY: the block has just left the list.
        assert!(unsafe { list.keep(taken.unwrap(), layout(400, 8)) });

        list.close();
        assert_eq!([list.take(layout(400, 8)), offer(layout(8, 8))], [None, None]);
    }
}
