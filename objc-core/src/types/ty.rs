//! Run-time descriptions of argument and result types.
//!
//! A [`Type`] keeps lifetimes apart, which a plain `TypeId` cannot: its `id` is that of the
//! higher-ranked `fn(T)`, so `&str` and `&'static str` differ. Everything that passes values by
//! pointer relies on one invariant: `layout`, `drop` and `erased` describe the type that `id` names,
//! and `reborrows` is set only for a reference with a lifetime of its own.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::any::{TypeId, type_name};
use std::marker::PhantomData;
use std::{fmt, mem};

/// The type of an argument or result. Prints as Rust source, without module paths.
pub struct Type {
    pub(crate) id: TypeId,
    /// `id` with every lifetime made `'static`.
    pub(crate) erased: TypeId,
    pub(crate) layout: Layout,
    pub(crate) drop: Option<DropFn>,
    /// Whether a value is still usable after it was passed to a method.
    pub(crate) reborrows: bool,
    name: fn() -> &'static str,
}

/// Drops in place the value that its argument points to.
pub(crate) type DropFn = unsafe fn(*mut u8);

pub(crate) const fn drop_fn<T>() -> Option<DropFn> {
    unsafe fn drop<T>(value: *mut u8) {
        // SAFETY: the caller passes a live `T` that it owns.
        unsafe { value.cast::<T>().drop_in_place() }
    }
    if mem::needs_drop::<T>() { Some(drop::<T>) } else { None }
}

impl Type {
    /// The type `T`.
    #[inline]
    pub const fn of<T: 'static>() -> &'static Self {
        Owned::<T>::TYPE
    }

    /// The type `&T`, for any lifetime.
    #[inline]
    pub const fn reference<T: ?Sized + 'static>() -> &'static Self {
        Shared::<T>::TYPE
    }

    /// Whether this is the type `T`.
    #[inline]
    pub fn is<T: 'static>(&self) -> bool {
        self.id == TypeId::of::<fn(T)>()
    }

    /// Whether the type has a lifetime other than `'static`.
    #[inline]
    pub fn borrows(&self) -> bool {
        self.id != self.erased
    }

    /// The type's name with module paths, as [`type_name`] gives it.
    pub fn full_name(&self) -> &'static str {
        (self.name)()
    }
}

impl Type {
    /// How this type differs from `other`, where the two print the same.
    pub(crate) fn hidden_difference(&self, other: &Self) -> Option<String> {
        if self == other || self.to_string() != other.to_string() {
            return None;
        }
        let (ours, theirs) = (self.full_name(), other.full_name());
        Some(if self.erased == other.erased {
            format!(
                "the two `{self}` have different lifetimes, such as that of a `dyn` or one that is `'static`"
            )
        } else if ours != theirs {
            format!("one is `{ours}`, and the other `{theirs}`")
        } else {
            format!("two types are named `{ours}`, as they are in two versions of a crate")
        })
    }
}

impl PartialEq for Type {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Type {}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = without_paths(self.full_name());
        if self.borrows() {
            f.pad(&name)
        } else {
            f.pad(&name.replace("'_", "'static").replace('&', "&'static "))
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Turns `alloc::vec::Vec<game::Dog>` into `Vec<Dog>`.
pub(crate) fn without_paths(name: &str) -> String {
    let in_path = |c: char| c.is_alphanumeric() || "_:{}".contains(c);
    let pieces = name.split_inclusive(|c| !in_path(c));
    pieces.map(|piece| piece.rsplit("::").next().unwrap_or(piece)).collect()
}

mod sealed {
    pub trait Sealed {}
}

/// A [`Type`], spelled as a Rust type so that generic code can build constants from it.
pub trait Kind: sealed::Sealed + 'static {
    /// The described type, with every lifetime made `'static`.
    type Erased: 'static;
    /// The description.
    const TYPE: &'static Type;
}

/// The type `T` as a macro found it written. `F` is `fn(T)`, in which elided lifetimes stay open.
///
/// Only the unsafe `signature` turns one into a value that the runtime trusts.
pub struct Written<F, T, const REBORROWS: bool = false>(PhantomData<(F, T)>);

impl<F, T, const REBORROWS: bool> sealed::Sealed for Written<F, T, REBORROWS> {}

impl<F: 'static, T: 'static, const REBORROWS: bool> Kind for Written<F, T, REBORROWS> {
    type Erased = T;
    const TYPE: &'static Type = &Type {
        id: TypeId::of::<F>(),
        erased: TypeId::of::<fn(T)>(),
        layout: Layout::new::<T>(),
        drop: drop_fn::<T>(),
        reborrows: REBORROWS,
        name: type_name::<T>,
    };
}

/// A [`Written`] reference whose lifetime is its own.
pub type Lent<F, T> = Written<F, T, true>;

pub(crate) type Owned<T> = Written<fn(T), T>;
pub(crate) type Shared<T> = Written<fn(&T), &'static T, true>;
pub(crate) type Unique<T> = Written<fn(&mut T), &'static mut T, true>;
pub(crate) type MaybeShared<T> = Written<fn(Option<&T>), Option<&'static T>, true>;
pub(crate) type MaybeUnique<T> = Written<fn(Option<&mut T>), Option<&'static mut T>, true>;
