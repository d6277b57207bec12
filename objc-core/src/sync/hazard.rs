//! An `Arc` that readers borrow with plain stores, and that is dropped as soon as it has been
//! replaced and the last of them is done.
//!
//! 1. A reader writes the pointer into a slot of its own thread, passes a light [barrier], and uses
//!    the value only if the cell still holds it.
//! 2. A writer takes the value out of the cell, passes a heavy barrier, and only then lists it in
//!    `retired`. So any reader that still uses it has a slot that a later scan sees.
//! 3. A reader that is done clears its slot, passes a light barrier, and looks at the cell again. So
//!    either the writer's scan sees the slot clear, or the reader sees the change and scans too.
//! 4. A scan holds the lock, and drops what no slot names after releasing it. It looks only at what
//!    its own thread has just replaced or read, so no thread runs the `Drop` of a stranger's value.
//! 5. A reader with no free slot clones the `Arc` under the lock, where no scan can drop it.
//!
//! [barrier]: super::barrier
#![allow(unsafe_code)]

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::barrier;
use super::primitives::{AtomicPtr, Mutex};

/// How many values one thread can borrow at a time without the lock.
const SLOTS: usize = 32;

/// Written at every read, so they share no cache line with what other threads read.
#[derive(Default)]
#[repr(align(64))]
struct Slots([AtomicPtr<()>; SLOTS]);

type Value = Arc<dyn Send + Sync>;

/// Values that have left their cells. Dropping this drops each now, or when its last reader is
/// done, so it may run user code.
#[derive(Default)]
pub(crate) struct Retired(Vec<Value>);

impl Drop for Retired {
    #[inline]
    fn drop(&mut self) {
        if !self.0.is_empty() {
            retire(std::mem::take(&mut self.0));
        }
    }
}

static SHARED: Mutex<Shared> =
    Mutex::new(Shared { in_use: Vec::new(), spare: Vec::new(), retired: Vec::new() });

struct Shared {
    in_use: Vec<&'static Slots>,
    /// Left by threads that have ended.
    spare: Vec<&'static Slots>,
    retired: Vec<Value>,
}

thread_local! {
    /// This thread's slots that are not in use. Empty before the first read and as the thread ends.
    static FREE: Cell<&'static [AtomicPtr<()>]> = const { Cell::new(&[]) };
    static LEASE: Lease = Lease::new();
}

// Unlike `get` and `set`, `try_with` is always inlined. It cannot fail, as `FREE` has no destructor.
#[inline(always)]
fn free() -> &'static [AtomicPtr<()>] {
    FREE.try_with(Cell::get).unwrap_or_default()
}

#[inline(always)]
fn set_free(slots: &'static [AtomicPtr<()>]) {
    let _ = FREE.try_with(|free| free.set(slots));
}

/// A thread's hold on its slots.
struct Lease(&'static Slots);

impl Lease {
    fn new() -> Self {
        barrier::prepare();
        let mut shared = SHARED.lock();
        let slots = shared.spare.pop().unwrap_or_else(|| Box::leak(Box::default()));
        shared.in_use.push(slots);
        set_free(&slots.0);
        Self(slots)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // A process can exit from inside a read, and then the slots must stay in use.
        if free().len() == SLOTS {
            set_free(&[]);
            let mut shared = SHARED.lock();
            shared.in_use.retain(|&slots| !ptr::eq(slots, self.0));
            shared.spare.push(self.0);
        }
    }
}

/// A cell that holds an `Arc<T>` or nothing.
pub(crate) struct Protected<T>(AtomicPtr<T>, PhantomData<Option<Arc<T>>>);

/// Keeps one value alive. Those of one thread are dropped in reverse order, as locals are.
// Not an enum, which would be moved in wide words and stall the processor.
pub(crate) struct HazardGuard<'a, T> {
    value: NonNull<T>,
    /// The cell that was read. With none, this owns a count of the value's `Arc`.
    cell: Option<&'a AtomicPtr<T>>,
    /// The slots that were free before, of which the first names the value.
    free: &'static [AtomicPtr<()>],
}

impl<T> From<Arc<T>> for HazardGuard<'_, T> {
    #[inline]
    fn from(value: Arc<T>) -> Self {
        let value = NonNull::new(Arc::into_raw(value).cast_mut()).expect("an `Arc` is not null");
        Self { value, cell: None, free: &[] }
    }
}

impl<T> Deref for HazardGuard<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: rules 1 and 2, or the count is ours.
        unsafe { self.value.as_ref() }
    }
}

/// Rule 3.
impl<T> Drop for HazardGuard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        let (Some(cell), [slot, ..]) = (self.cell, self.free) else {
            // SAFETY: the pointer is from `Arc::into_raw`, and its count is ours.
            return drop(unsafe { Arc::from_raw(self.value.as_ptr()) });
        };
        slot.store(ptr::null_mut(), Release);
        set_free(self.free);
        barrier::light();
        if cell.load(Relaxed) != self.value.as_ptr() {
            scan_after_read(self.value.as_ptr().cast());
        }
    }
}

impl<T: Send + Sync + 'static> Protected<T> {
    pub(crate) fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()), PhantomData)
    }

    /// Borrows the current value by rule 1, unless that takes the lock.
    #[inline(always)]
    pub(crate) fn try_read(&self) -> Option<HazardGuard<'_, T>> {
        let value = NonNull::new(self.0.load(Acquire))?;
        let free @ [slot, rest @ ..] = self::free() else { return None };
        slot.store(value.as_ptr().cast(), Release);
        set_free(rest);
        let mut pin = HazardGuard { value, cell: Some(&self.0), free };
        barrier::light();
        // The address may have been freed and used again meanwhile, so use the new pointer.
        pin.value = NonNull::new(self.0.load(Acquire)).filter(|&again| again == value)?;
        Some(pin)
    }

    /// Borrows the current value.
    #[inline(always)]
    pub(crate) fn read(&self) -> Option<HazardGuard<'_, T>> {
        NonNull::new(self.0.load(Acquire))?;
        match self.try_read() {
            None => self.get().map(HazardGuard::from),
            pin => pin,
        }
    }

    /// Rule 5.
    #[cold]
    pub(crate) fn get(&self) -> Option<Arc<T>> {
        let _ = LEASE.try_with(|_| ());
        let _shared = SHARED.lock();
        let value = NonNull::new(self.0.load(Acquire))?.as_ptr();
        // SAFETY: the pointer is from `Arc::into_raw`, and its count cannot be given up until the
        // lock is released.
        unsafe {
            Arc::increment_strong_count(value);
            Some(Arc::from_raw(value))
        }
    }

    /// Stores `value`, which has not been in this cell before, and adds the old one to `retired`.
    #[inline]
    pub(crate) fn replace(&self, value: Option<Arc<T>>, retired: &mut Retired) {
        if value.is_none() && self.0.load(Relaxed).is_null() {
            return;
        }
        let new = value.map_or(ptr::null(), Arc::into_raw).cast_mut();
        if let Some(old) = NonNull::new(self.0.swap(new, AcqRel)) {
            // SAFETY: the pointer is from `Arc::into_raw`, and the swap made its count ours.
            retired.0.push(unsafe { Arc::from_raw(old.as_ptr()) });
        }
    }
}

impl<T> Drop for Protected<T> {
    fn drop(&mut self) {
        if let Some(value) = NonNull::new(self.0.load(Relaxed)) {
            // SAFETY: the pointer is from `Arc::into_raw`, and a reader would borrow the cell.
            drop(unsafe { Arc::from_raw(value.as_ptr()) });
        }
    }
}

/// Rule 2.
fn retire(mut values: Vec<Value>) {
    let mut shared = SHARED.lock();
    // A thread that takes slots later takes the lock first, and so sees that the values are gone.
    let own = free().as_ptr_range().end;
    if shared.in_use.iter().any(|slots| slots.0.as_ptr_range().end != own) {
        drop(shared);
        if !barrier::heavy() {
            // There is no telling who still reads them.
            return std::mem::forget(values);
        }
        shared = SHARED.lock();
    }
    // A value that was in several cells may still be listed from when it left another.
    let is_ours = |listed: &mut Value| values.iter().any(|it| address(it) == address(listed));
    let listed: Vec<_> = shared.retired.extract_if(.., is_ours).collect();
    values.extend(listed);
    shared.scan(&mut values);
    drop(shared);
    drop(values);
}

/// Rule 3.
#[cold]
fn scan_after_read(read: *mut ()) {
    let mut shared = SHARED.lock();
    let mut values = shared.retired.extract_if(.., |listed| address(listed) == read).collect();
    shared.scan(&mut values);
    drop(shared);
    drop(values);
}

impl Shared {
    /// Moves those of `values` that a slot names to `retired`, by rule 4.
    fn scan(&mut self, values: &mut Vec<Value>) {
        let slots = self.in_use.iter().flat_map(|slots| &slots.0);
        let pinned: Vec<_> =
            slots.map(|slot| slot.load(Acquire)).filter(|it| !it.is_null()).collect();
        self.retired.extend(values.extract_if(.., |value| pinned.contains(&address(value))));
    }
}

fn address(value: &Value) -> *mut () {
    Arc::as_ptr(value).cast::<()>().cast_mut()
}
