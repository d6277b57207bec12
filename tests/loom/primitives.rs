//! objc-core's `sync::primitives`, over loom.
//!
//! The real ones can be made in constants and statics, and loom's cannot. So each of these borrows
//! a loom object on its first use in a run, from a pool that was made before any thread started.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::ptr;
use std::sync::atomic::{self, Ordering, Ordering::Relaxed};
use std::time::Duration;

pub use loom::sync::atomic::fence;

pub const FENCED_READS: u32 = 1;
pub const SLOTS: usize = 1;
pub const GROUPS: usize = 2;
pub const ATTEMPTS: u32 = 1;

pub fn pause(_attempt: u32) {
    loom::thread::yield_now();
}

/// Time stands still, and a nap ends once another thread has run.
#[derive(Clone)]
pub struct Sleeper;

impl Sleeper {
    pub fn new() -> Self {
        Self
    }

    pub fn nap(&self, _earlier_naps: u32) {
        loom::thread::yield_now();
    }

    pub fn wake(&self) {}

    pub fn waited(&self) -> Duration {
        Duration::ZERO
    }
}

/// A new ticket. Other memory is unlikely to look like one, so a read out of bounds is noticed.
const UNUSED: usize = usize::MAX / 3;

struct Pool<T> {
    /// The last ticket of the runs before this one.
    expired: usize,
    taken: usize,
    objects: Vec<T>,
}

impl<T: Default> Pool<T> {
    const fn new() -> Self {
        Self { expired: UNUSED, taken: 0, objects: Vec::new() }
    }

    fn refill(&mut self, size: usize) {
        self.expired += std::mem::take(&mut self.taken);
        self.objects = (0..size).map(|_| T::default()).collect();
    }

    fn lend<'run>(&mut self, ticket: &atomic::AtomicUsize) -> &'run T {
        assert!(ticket.load(Relaxed) >= UNUSED, "this is no atomic or mutex");
        if ticket.load(Relaxed) <= self.expired {
            self.taken += 1;
            ticket.store(self.expired + self.taken, Relaxed);
        }
        // SAFETY: the objects stay until the next `refill`, and no loan outlasts its run.
        unsafe { &*ptr::from_ref(&self.objects[ticket.load(Relaxed) - self.expired - 1]) }
    }
}

static WORDS: std::sync::Mutex<Pool<Word>> = std::sync::Mutex::new(Pool::new());
static LOCKS: std::sync::Mutex<Pool<loom::sync::Mutex<()>>> = std::sync::Mutex::new(Pool::new());

type Word = loom::sync::atomic::AtomicUsize;

/// Starts a run, with every atomic back at its first value.
pub fn reset() {
    WORDS.lock().unwrap().refill(96);
    LOCKS.lock().unwrap().refill(4);
}

/// What an atomic can hold.
pub trait Bits: Copy {
    fn to_bits(self) -> usize;
    fn from_bits(bits: usize) -> Self;
}

macro_rules! atomics {
    ($($name:ident $(<$T:ident>)?: $ty:ty, $to:expr, $from:expr;)*) => {$(
        pub type $name $(<$T>)? = Atomic<$ty>;

        impl $(<$T>)? Bits for $ty {
            fn to_bits(self) -> usize {
                $to(self)
            }

            fn from_bits(bits: usize) -> Self {
                $from(bits)
            }
        }
    )*};
}

atomics! {
    AtomicBool: bool, usize::from, |bits| bits != 0;
    AtomicU32: u32, |value| value as usize, |bits| bits as u32;
    AtomicUsize: usize, usize::from, usize::from;
    AtomicPtr<T>: *mut T, <*mut T>::expose_provenance, ptr::with_exposed_provenance_mut;
}

/// A pooled word starts at zero, so it holds the distance from `first`.
pub struct Atomic<T> {
    first: T,
    ticket: atomic::AtomicUsize,
}

// SAFETY: `first` is only ever copied, as the value of a real atomic is.
unsafe impl<T: Bits> Send for Atomic<T> {}
// SAFETY: as above.
unsafe impl<T: Bits> Sync for Atomic<T> {}

impl<T: Bits> Atomic<T> {
    pub const fn new(first: T) -> Self {
        Self { first, ticket: atomic::AtomicUsize::new(UNUSED) }
    }

    fn word(&self) -> &Word {
        WORDS.lock().unwrap().lend(&self.ticket)
    }

    fn encode(&self, value: T) -> usize {
        value.to_bits().wrapping_sub(self.first.to_bits())
    }

    fn decode(&self, word: usize) -> T {
        T::from_bits(word.wrapping_add(self.first.to_bits()))
    }

    /// Loom takes `SeqCst` accesses for weaker ones, but follows fences. The building blocks use
    /// them only to keep a load after an earlier write, which a fence before the load does too.
    pub fn load(&self, order: Ordering) -> T {
        if order == Ordering::SeqCst {
            fence(order);
        }
        self.decode(self.word().load(order))
    }

    pub fn store(&self, value: T, order: Ordering) {
        self.word().store(self.encode(value), order);
    }

    pub fn swap(&self, value: T, order: Ordering) -> T {
        self.decode(self.word().swap(self.encode(value), order))
    }

    pub fn fetch_add(&self, amount: T, order: Ordering) -> T {
        self.decode(self.word().fetch_add(amount.to_bits(), order))
    }

    pub fn fetch_sub(&self, amount: T, order: Ordering) -> T {
        self.decode(self.word().fetch_sub(amount.to_bits(), order))
    }

    pub fn compare_exchange(&self, old: T, new: T, set: Ordering, get: Ordering) -> Result<T, T> {
        let outcome = self.word().compare_exchange(self.encode(old), self.encode(new), set, get);
        outcome.map(|word| self.decode(word)).map_err(|word| self.decode(word))
    }

    pub fn try_update(
        &self,
        set: Ordering,
        get: Ordering,
        mut change: impl FnMut(T) -> Option<T>,
    ) -> Result<T, T> {
        let change = |word| change(self.decode(word)).map(|value| self.encode(value));
        let outcome = self.word().try_update(set, get, change);
        outcome.map(|word| self.decode(word)).map_err(|word| self.decode(word))
    }
}

/// Made on this thread, so loom notices if another uses it before it has been published.
impl<T: Bits + Default> Default for Atomic<T> {
    fn default() -> Self {
        let (atomic, mut pool) = (Self::new(T::default()), WORDS.lock().unwrap());
        let next = pool.taken;
        pool.objects[next] = Word::default();
        pool.lend(&atomic.ticket);
        atomic
    }
}

pub struct Mutex<T> {
    value: UnsafeCell<T>,
    ticket: atomic::AtomicUsize,
}

// SAFETY: the value is reached only under the pooled lock.
unsafe impl<T: Send> Sync for Mutex<T> {}

pub struct Guard<'a, T> {
    value: &'a mut T,
    _lock: loom::sync::MutexGuard<'a, ()>,
}

impl<T> Mutex<T> {
    pub const fn new(value: T) -> Self {
        Self { value: UnsafeCell::new(value), ticket: atomic::AtomicUsize::new(UNUSED) }
    }

    pub fn lock(&self) -> Guard<'_, T> {
        let lock = LOCKS.lock().unwrap().lend(&self.ticket);
        let _lock = lock.lock().unwrap();
        // SAFETY: the guard holds the lock.
        Guard { value: unsafe { &mut *self.value.get() }, _lock }
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value
    }
}
