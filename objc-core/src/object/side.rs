//! Side records: the weak count and the attachments of the objects that have any.
//!
//! 1. An object gets its record from the holder of a strong handle, and keeps it. The header holds
//!    the record's number in `PAGES`, counted from 1.
//! 2. `weak` counts the weak handles, plus one while the value lives. Whoever brings it to zero
//!    frees the record and the object's memory.
//! 3. `attachments` is borrowed only through a reference to the attached object, so [`retire`] has
//!    it to itself.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::UnsafeCell;
use std::process;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};

use parking_lot::Mutex;

use super::attachment::Attachment;
use super::header::Object;
use super::heap::{self, Shape};
use crate::sync::counts::Counts;
use crate::sync::list::List;
use crate::unwind::Unwinding;

/// The places of `PAGE` records.
type Page = [AtomicPtr<Side>; PAGE];
const PAGE: usize = 1 << 16;

/// Pages are made as numbers reach them, and never freed. Being zeroed, they take memory only as they
/// fill. With one size for all, finding a record takes a shift and two loads.
static PAGES: [AtomicPtr<Page>; PAGE] = [const { AtomicPtr::new(ptr::null_mut()) }; _];
static NUMBERS: Mutex<Numbers> = Mutex::new(Numbers { highest: 0, free: Vec::new() });

struct Numbers {
    highest: u32,
    free: Vec<u32>,
}

struct Side {
    weak: AtomicUsize,
    /// `None` for a class object, which is never freed.
    shape: Option<Shape>,
    attachments: UnsafeCell<List<Attachment>>,
}

/// # Safety
/// `number` comes from [`take_number`].
#[inline]
unsafe fn slot(number: u32) -> &'static AtomicPtr<Side> {
    // SAFETY: `take_number` made the page.
    unsafe { &(*PAGES[number as usize / PAGE].load(Acquire))[number as usize % PAGE] }
}

fn take_number() -> u32 {
    let mut numbers = NUMBERS.lock();
    numbers.free.pop().unwrap_or_else(|| {
        let next = numbers.highest.checked_add(1);
        numbers.highest = next.expect("fewer than 2^32 objects have weak handles or attachments");
        let (page, layout) = (&PAGES[numbers.highest as usize / PAGE], Layout::new::<Page>());
        if page.load(Relaxed).is_null() {
            // SAFETY: the layout is not empty, and zeroes are null pointers.
            let new = NonNull::new(unsafe { alloc::alloc_zeroed(layout) });
            page.store(
                new.unwrap_or_else(|| alloc::handle_alloc_error(layout)).cast().as_ptr(),
                Release,
            );
        }
        numbers.highest
    })
}

/// The number of the record of `object`, whose counts are `counts`; made if need be.
fn ensure(object: &Object, counts: &Counts) -> u32 {
    if counts.side() != 0 {
        return counts.side();
    }
    let number = take_number();
    let side = Box::new(Side {
        weak: AtomicUsize::new(1),
        shape: object.isa().blueprint.map(|blueprint| blueprint.shape),
        attachments: UnsafeCell::new(List::new()),
    });
    // SAFETY: the number was just taken.
    unsafe { slot(number) }.store(Box::into_raw(side), Release);
    counts.set_side(number).map_or_else(
        |winner| {
            // SAFETY: the number never reached the header, so nobody else has seen the record.
            unsafe { discard(number) };
            winner
        },
        |()| number,
    )
}

/// # Safety
/// Nothing uses the record with this number any more.
unsafe fn discard(number: u32) {
    // SAFETY: `ensure` stored a box here.
    drop(unsafe { Box::from_raw(slot(number).swap(ptr::null_mut(), Relaxed)) });
    NUMBERS.lock().free.push(number);
}

/// # Safety
/// The caller holds a strong or weak handle, for all of `'a`, to the object with this number.
#[inline]
unsafe fn record<'a>(number: u32) -> &'a Side {
    // SAFETY: rule 2.
    unsafe { &*slot(number).load(Acquire) }
}

/// The attachments of `object`, if it is attached and has a record.
#[inline]
pub(super) fn attachments(object: &Object) -> Option<&List<Attachment>> {
    let number = heap::counts_of(object)?.side();
    // SAFETY: the reference to the attached object stands for a strong handle; rule 3.
    (number != 0).then(|| unsafe { &*record(number).attachments.get() })
}

/// Gives `object` a record. Returns false if the object is not attached.
pub(super) fn create(object: &Object) -> bool {
    heap::counts_of(object).map(|counts| ensure(object, counts)).is_some()
}

/// Counts one more weak handle.
///
/// # Safety
/// The caller holds a strong or weak handle to `object`, which has a record.
pub(super) unsafe fn retain_weak(object: *const Object) {
    // SAFETY: as the caller promised.
    let side = unsafe { record(heap::counts(object).side()) };
    if side.weak.fetch_add(1, Relaxed) > isize::MAX as usize {
        process::abort();
    }
}

/// Counts one weak handle less.
///
/// # Safety
/// The caller gives up a weak handle to `object`.
pub(super) unsafe fn release_weak(object: NonNull<Object>) {
    // SAFETY: the caller's handle keeps the memory and the record until the count drops. After
    // that they are touched only if it was the last (rule 2).
    unsafe {
        let number = heap::counts(object.as_ptr()).side();
        if record(number).weak.fetch_sub(1, AcqRel) == 1 {
            let shape = record(number).shape.expect("a class object is immortal");
            discard(number);
            shape.free(object);
        }
    }
}

/// Drops the attachments of a dead object, and gives up the value's share of its memory.
///
/// # Safety
/// `object` has a record, and its value has just been dropped.
#[cold]
pub(super) unsafe fn retire(object: NonNull<Object>, unwinding: &mut Unwinding) {
    // SAFETY: the value's share is still counted (rule 2), and the list is ours (rule 3).
    let attachments =
        unsafe { &mut *record(heap::counts(object.as_ptr()).side()).attachments.get() };
    while let Some(attachment) = attachments.pop() {
        unwinding.run(|| drop(attachment));
    }
    // SAFETY: this is the value's share.
    unsafe { release_weak(object) };
}
