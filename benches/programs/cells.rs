//! Gives every kind of cell the method names of an `Ivar`, so that one source serves two variants.

use std::cell::{Ref, RefCell};
use std::marker::PhantomData;
use std::mem;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{RwLock, RwLockReadGuard};

pub trait LikeIvar<T> {
    fn read(&self) -> Ref<'_, T>;
    fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R;

    fn get(&self) -> T
    where
        T: Clone,
    {
        self.read().clone()
    }

    fn set(&self, value: T) {
        self.update(|old| mem::replace(old, value));
    }
}

impl<T> LikeIvar<T> for RefCell<T> {
    fn read(&self) -> Ref<'_, T> {
        self.borrow()
    }

    fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        change(&mut self.borrow_mut())
    }
}

#[derive(Default)]
pub struct Locked<T>(RwLock<T>);

impl<T> Locked<T> {
    pub fn new(value: T) -> Self {
        Self(RwLock::new(value))
    }

    pub fn read(&self) -> RwLockReadGuard<'_, T> {
        self.0.read().unwrap()
    }

    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        change(&mut self.0.write().unwrap())
    }

    pub fn get(&self) -> T
    where
        T: Clone,
    {
        self.read().clone()
    }

    pub fn set(&self, value: T) {
        self.replace(value);
    }

    pub fn replace(&self, value: T) -> T {
        self.update(|old| mem::replace(old, value))
    }
}

/// A number or a flag, which a careful author of `Arc` code keeps out of a lock.
#[derive(Default)]
pub struct Atomic<T>(AtomicI64, PhantomData<T>);

impl<T: Word> Atomic<T> {
    pub fn new(value: T) -> Self {
        Self(AtomicI64::new(value.into()), PhantomData)
    }

    pub fn get(&self) -> T {
        T::from_word(self.0.load(Ordering::Acquire))
    }

    pub fn set(&self, value: T) {
        self.0.store(value.into(), Ordering::Release);
    }
}

pub trait Word: Into<i64> {
    fn from_word(word: i64) -> Self;
}

impl Word for i64 {
    fn from_word(word: i64) -> Self {
        word
    }
}

impl Word for bool {
    fn from_word(word: i64) -> Self {
        word != 0
    }
}
