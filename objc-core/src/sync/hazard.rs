//! An `Arc` that readers borrow with plain stores, and that is dropped as soon as it has been
//! replaced and the last of them is done.
//!
//! 1. A reader writes the pointer into a [slot] of its own thread, passes a light [barrier], and uses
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
//! [slot]: super::slots
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::barrier;
use super::primitives::{AtomicPtr, Mutex};
use super::slots::{Row, Slot, ThreadSlots};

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
    in_use: Vec<&'static Row>,
    /// Left by threads that have ended.
    spare: Vec<&'static Row>,
    retired: Vec<Value>,
}

thread_local! {
    /// Has no row before the thread's first read, or as it ends.
    static SLOTS: ThreadSlots = const { ThreadSlots::new() };
    static LEASE: Lease = Lease::new();
}

#[inline(always)]
fn with_slots<R>(visit: impl FnOnce(&ThreadSlots) -> R) -> R {
    // Unlike `with`, `try_with` is always inlined. It cannot fail, as `SLOTS` has no destructor.
    let Ok(result) = SLOTS.try_with(visit) else { unreachable!() };
    result
}

/// A thread's hold on its row of slots.
struct Lease(&'static Row);

impl Lease {
    fn new() -> Self {
        let mut shared = SHARED.lock();
        let row = shared.spare.pop().unwrap_or_else(|| Box::leak(Box::new(Row::new())));
        shared.in_use.push(row);
        with_slots(|slots| slots.adopt(row));
        Self(row)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // A process can exit from inside a read, and then the row must stay in use.
        if with_slots(ThreadSlots::give_up_row) {
            let mut shared = SHARED.lock();
            shared.in_use.retain(|&row| !ptr::eq(row, self.0));
            shared.spare.push(self.0);
        }
    }
}

/// A cell that holds an `Arc<T>` or nothing.
pub(crate) struct Protected<T>(AtomicPtr<T>, PhantomData<Option<Arc<T>>>);

/// Keeps one value alive. Guards may be dropped in any order, and leaking one leaks its value.
// Not an enum, which would be moved in wide words and stall the processor.
pub(crate) struct HazardGuard<'a, T> {
    value: NonNull<T>,
    /// The cell that was read, and the slot that announces the value. With none, the guard owns a
    /// count of the value's `Arc`.
    announced: Option<(&'a AtomicPtr<T>, Slot)>,
}

impl<T> From<Arc<T>> for HazardGuard<'_, T> {
    #[inline]
    fn from(value: Arc<T>) -> Self {
        let value = NonNull::new(Arc::into_raw(value).cast_mut()).expect("an `Arc` is not null");
        Self { value, announced: None }
    }
}

impl<T> Deref for HazardGuard<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the guard owns a count, or a slot that has announced the value since before it
        // left its cell; and no scan drops a value that is announced.
        unsafe { self.value.as_ref() }
    }
}

/// Rule 3.
impl<T> Drop for HazardGuard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        let Some((cell, slot)) = self.announced.take() else {
            // SAFETY: the pointer is from `Arc::into_raw`, and its count is ours.
            return drop(unsafe { Arc::from_raw(self.value.as_ptr()) });
        };
        with_slots(|slots| slots.give_back(slot));
        barrier::light();
        if cell.load(Relaxed) != self.value.as_ptr() {
            scan_after_read(self.value.addr().get());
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
        let slot = with_slots(ThreadSlots::take)?;
        with_slots(|slots| slots.word(&slot)).store(value.addr().get(), Release);
        let mut guard = HazardGuard { value, announced: Some((&self.0, slot)) };
        barrier::light();
        // The address may have been freed and used again meanwhile, so use the new pointer.
        guard.value = NonNull::new(self.0.load(Acquire)).filter(|&again| again == value)?;
        Some(guard)
    }

    /// Whether the cell holds a value at this moment.
    #[inline(always)]
    pub(crate) fn is_set(&self) -> bool {
        !self.0.load(Relaxed).is_null()
    }

    /// Borrows the current value.
    #[inline(always)]
    pub(crate) fn read(&self) -> Option<HazardGuard<'_, T>> {
        NonNull::new(self.0.load(Acquire))?;
        match self.try_read() {
            None => self.get().map(HazardGuard::from),
            guard => guard,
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
    if shared.in_use.iter().any(|row| !with_slots(|slots| slots.owns(row))) {
        drop(shared);
        barrier::heavy();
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
fn scan_after_read(read: usize) {
    let mut shared = SHARED.lock();
    let mut values = shared.retired.extract_if(.., |listed| address(listed) == read).collect();
    shared.scan(&mut values);
    drop(shared);
    drop(values);
}

impl Shared {
    /// Moves those of `values` that a slot names to `retired`, by rule 4.
    fn scan(&mut self, values: &mut Vec<Value>) {
        let announced: Vec<_> = self.in_use.iter().flat_map(|row| row.announced(Acquire)).collect();
        self.retired.extend(values.extract_if(.., |value| announced.contains(&address(value))));
    }
}

fn address(value: &Value) -> usize {
    Arc::as_ptr(value).addr()
}
