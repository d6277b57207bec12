//! A hash table from addresses to words that is read without locks or writes.
//!
//! 1. There is one writer at a time: the owner of the table's [`Writer`].
//! 2. A bucket's key is written once, after its first value. Later only the value changes, so a
//!    reader that sees a key reads a value that was stored for that key.
//! 3. Bucket arrays never shrink and are never freed. Each is twice the one before, so the outgrown
//!    ones stay in proportion to the current one.
//! 4. `mask` is published after `buckets` and read before it, so any pair that a reader sees is in
//!    bounds. A reader that mixes two generations may miss, and a miss is always a safe answer.
//! 5. An outgrown array keeps its old values. Only a read that began before the growth can see
//!    them, and such a read also began before every later change.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::primitives::{AtomicPtr, AtomicUsize};

/// A value that is one pointer, valid on every thread for ever.
pub(crate) trait Word: Copy + Send + Sync {
    fn into_raw(self) -> NonNull<()>;

    /// # Safety
    /// `raw` comes from [`Word::into_raw`] of this type.
    unsafe fn from_raw(raw: NonNull<()>) -> Self;
}

impl<T: Sync> Word for &'static T {
    fn into_raw(self) -> NonNull<()> {
        NonNull::from(self).cast()
    }

    #[inline(always)]
    unsafe fn from_raw(raw: NonNull<()>) -> Self {
        // SAFETY: the caller got `raw` from a `&'static T`.
        unsafe { raw.cast().as_ref() }
    }
}

/// An optional reference and one bit.
pub(crate) struct Flagged<T: 'static> {
    pub(crate) value: Option<&'static T>,
    pub(crate) flag: bool,
}

impl<T> Clone for Flagged<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Flagged<T> {}

/// The lowest bit is the flag, and the next keeps the word from being null.
impl<T: Sync> Word for Flagged<T> {
    fn into_raw(self) -> NonNull<()> {
        const { assert!(align_of::<T>() >= 4) };
        let value = self.value.map_or(ptr::null(), ptr::from_ref).cast_mut();
        let raw = value.map_addr(|address| address | 0b10 | usize::from(self.flag));
        NonNull::new(raw.cast()).expect("a bit is set")
    }

    #[inline(always)]
    unsafe fn from_raw(raw: NonNull<()>) -> Self {
        let (address, value) = (raw.addr().get(), raw.as_ptr().map_addr(|it| it & !0b11));
        // SAFETY: without its two bits, this is the reference that `into_raw` was given.
        let value =
            (address > 0b11).then(|| unsafe { NonNull::new_unchecked(value).cast().as_ref() });
        Self { value, flag: address & 1 != 0 }
    }
}

/// A [`Word`] or nothing, which one thread can change while others read it.
#[repr(transparent)]
pub(crate) struct AtomicWord<V>(AtomicPtr<()>, PhantomData<fn(V) -> V>);

impl<V: Word> AtomicWord<V> {
    pub(crate) const fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()), PhantomData)
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> Option<V> {
        // SAFETY: `set` stores nothing but null and `V::into_raw`.
        unsafe { from_nullable(self.0.load(Acquire)) }
    }

    pub(crate) fn set(&self, value: Option<V>) {
        self.0.store(into_nullable(value), Release);
    }
}

fn into_nullable<V: Word>(value: Option<V>) -> *mut () {
    value.map_or(ptr::null_mut(), |value| value.into_raw().as_ptr())
}

/// # Safety
/// `raw` comes from [`into_nullable`] of this type.
#[inline(always)]
unsafe fn from_nullable<V: Word>(raw: *mut ()) -> Option<V> {
    // SAFETY: an `Option<NonNull>` is a pointer; `NonNull::new` would be a call in debug builds. One
    // that is not null is from `V::into_raw`.
    unsafe {
        match mem::transmute::<*mut (), Option<NonNull<()>>>(raw) {
            Some(raw) => Some(V::from_raw(raw)),
            None => None,
        }
    }
}

/// Aligned to its size, so that it never spans two cache lines.
#[derive(Default)]
#[cfg_attr(target_pointer_width = "64", repr(C, align(16)))]
#[cfg_attr(not(target_pointer_width = "64"), repr(C, align(8)))]
struct Bucket {
    /// Zero while the bucket is free.
    key: AtomicUsize,
    value: AtomicPtr<()>,
}

const STRIDE: usize = size_of::<Bucket>();

/// An array below this size grows rather than let two keys collide.
const ROOMY: usize = 64;

/// The lowest bit of a key is its *mark*, which has no say in where the key goes.
pub(crate) const MARK: usize = 1;

/// The reading side. Keys are non-zero.
pub(crate) struct Table<V> {
    /// The byte offset of the last bucket.
    mask: AtomicUsize,
    buckets: AtomicPtr<Bucket>,
    multiplier: AtomicUsize,
    values: PhantomData<fn(V) -> V>,
}

/// The byte offset of a key's first-choice bucket.
#[inline(always)]
fn home(key: usize, multiplier: usize, mask: usize) -> usize {
    // The product has 64 bits on every target, so that enough are left for a large table.
    let product = (key as u64).wrapping_mul(multiplier as u64);
    (product >> (usize::BITS / 2)) as usize & mask
}

impl<V: Word> Table<V> {
    pub(crate) const fn new() -> Self {
        static EMPTY: Bucket =
            Bucket { key: AtomicUsize::new(0), value: AtomicPtr::new(ptr::null_mut()) };
        Self {
            mask: AtomicUsize::new(0),
            buckets: AtomicPtr::new((&raw const EMPTY).cast_mut()),
            multiplier: AtomicUsize::new(0),
            values: PhantomData,
        }
    }

    /// The value of `key`, if the key has its first-choice bucket.
    #[inline(always)]
    pub(crate) fn first(&self, key: usize) -> Option<V> {
        let bucket = self.first_choice(key & !MARK);
        if bucket.key.load(Acquire) == key { Self::read(bucket) } else { None }
    }

    /// As [`first`](Self::first) for a `key` with no mark. If the bucket has that key with the mark
    /// instead, `takes_marked` is asked whether that will do.
    #[inline(always)]
    pub(crate) fn first_or_marked(
        &self,
        key: usize,
        takes_marked: impl FnOnce() -> bool,
    ) -> Option<V> {
        let bucket = self.first_choice(key);
        let found = bucket.key.load(Acquire);
        if found != key {
            std::hint::cold_path();
            if found != key + MARK || !takes_marked() {
                return None;
            }
        }
        Self::read(bucket)
    }

    #[inline(always)]
    fn first_choice(&self, key: usize) -> &Bucket {
        let offset = home(key, self.multiplier.load(Relaxed), self.mask.load(Acquire));
        // SAFETY: the mask is that of these buckets or of fewer (rule 4), and they are never freed.
        unsafe { &*self.buckets.load(Acquire).byte_add(offset) }
    }

    /// The value of `key`, wherever it is.
    #[inline]
    pub(crate) fn get(&self, key: usize) -> Option<V> {
        let mask = self.mask.load(Acquire);
        let buckets = self.buckets.load(Acquire);
        let start = home(key & !MARK, self.multiplier.load(Relaxed), mask);
        let mut offset = start;
        loop {
            // SAFETY: in bounds by rule 4, and alive by rule 3.
            let bucket = unsafe { &*buckets.byte_add(offset) };
            let found = bucket.key.load(Acquire);
            if found == key {
                return Self::read(bucket);
            }
            offset = (offset + STRIDE) & mask;
            if found == 0 || offset == start {
                return None;
            }
        }
    }

    #[inline(always)]
    fn read(bucket: &Bucket) -> Option<V> {
        // SAFETY: a `Writer<V>` stores nothing but the results of `into_nullable`.
        unsafe { from_nullable(bucket.value.load(Acquire)) }
    }
}

/// The writing side of a [`Table`].
pub(crate) struct Writer<V: 'static> {
    table: &'static Table<V>,
    buckets: &'static [Bucket],
    /// Held so that leak checkers know that the arrays of rule 3 are still in use.
    outgrown: Vec<&'static [Bucket]>,
    multiplier: usize,
    len: usize,
}

impl<V: Word> Writer<V> {
    /// # Panics
    /// If `table` already has a writer.
    pub(crate) fn new(table: &'static Table<V>) -> Self {
        let unclaimed = table.multiplier.swap(1, Relaxed) == 0;
        assert!(unclaimed, "a table has one writer");
        Self { table, buckets: &[], outgrown: Vec::new(), multiplier: 1, len: 0 }
    }

    /// Makes `key` read as `value`.
    #[inline]
    pub(crate) fn set(&mut self, key: usize, value: Option<V>) {
        let raw = into_nullable(value);
        match self.probe(key) {
            Some((bucket, _)) if bucket.key.load(Relaxed) == key => {
                if bucket.value.load(Relaxed) != raw {
                    bucket.value.store(raw, Release);
                }
            }
            _ if raw.is_null() => {}
            _ => self.insert(key, raw),
        }
    }

    /// The bucket that has `key` or would get it, and whether that is its first choice.
    #[inline]
    fn probe(&self, key: usize) -> Option<(&'static Bucket, bool)> {
        let last = self.buckets.len().checked_sub(1)?;
        let start = home(key & !MARK, self.multiplier, last * STRIDE) / STRIDE;
        (0..=last)
            .map(|step| (&self.buckets[(start + step) & last], step == 0))
            .find(|(bucket, _)| [key, 0].contains(&bucket.key.load(Relaxed)))
    }

    fn insert(&mut self, key: usize, raw: *mut ()) {
        self.len += 1;
        let size = self.buckets.len();
        let fits = self.probe(key).is_some_and(|(_, first_choice)| match first_choice {
            true => self.len * 2 <= size,
            false => self.len * 4 <= size && size >= ROOMY,
        });
        if fits { self.place(key, raw) } else { self.grow((size * 2).max(4), (key, raw)) }
    }

    fn place(&self, key: usize, raw: *mut ()) {
        let (bucket, _) = self.probe(key).expect("a table is at most half full");
        bucket.value.store(raw, Relaxed);
        bucket.key.store(key, Release);
    }

    /// Moves to a new array of `size` buckets, with the `new` entry as well.
    #[cold]
    fn grow(&mut self, size: usize, new: (usize, *mut ())) {
        let old = self.buckets;
        let entries: Vec<_> = (old.iter())
            .map(|bucket| (bucket.key.load(Relaxed), bucket.value.load(Relaxed)))
            .filter(|&(key, _)| key != 0)
            .chain([new])
            .collect();
        self.multiplier = best_multiplier(entries.iter().map(|&(key, _)| key & !MARK), size);
        self.buckets = Vec::leak((0..size).map(|_| Bucket::default()).collect());
        for (key, raw) in entries {
            self.place(key, raw);
        }
        if !old.is_empty() {
            self.outgrown.push(old);
        }
        self.table.multiplier.store(self.multiplier, Relaxed);
        self.table.buckets.store(self.buckets.as_ptr().cast_mut(), Release);
        self.table.mask.store((size - 1) * STRIDE, Release);
    }
}

/// Of a few odd multipliers, the one that gives most keys their first choice among `size` buckets.
fn best_multiplier(keys: impl Iterator<Item = usize> + Clone, size: usize) -> usize {
    /// The top bits of the golden ratio's fraction, which is odd in 32 bits and in 64.
    const GOLDEN: usize = (0x9E37_79B9_7F4A_7C15_u64 >> (64 - usize::BITS)) as usize;

    let tries = (4096 / size).clamp(1, 32);
    let mut taken = vec![false; size];
    let mut multiplier = GOLDEN;
    let mut best = (usize::MAX, multiplier);
    for _ in 0..tries {
        taken.fill(false);
        let index = |key| home(key, multiplier, (size - 1) * STRIDE) / STRIDE;
        let collisions =
            keys.clone().filter(|&key| mem::replace(&mut taken[index(key)], true)).count();
        if collisions == 0 {
            return multiplier;
        }
        best = best.min((collisions, multiplier));
        multiplier = multiplier.wrapping_mul(GOLDEN);
    }
    best.1
}
