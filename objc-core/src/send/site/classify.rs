//! How an untyped send learns which of its arguments are borrows.
//!
//! A borrow and an owned value need different descriptions, and Rust has no way to implement a trait
//! for "every type but references". So [`Classify`] has a second parameter, the *choice*. Every type
//! implements it for [`General`], and a borrow for [`Special`] as well.
//!
//! The macro passes the literal `0`, whose type is the choice. Where only one `impl` applies, the
//! compiler infers the literal's type from it. Where both do, the literal gets the type that any
//! undecided integer gets, `i32`, which is `Special`.
//!
//! Soundness does not depend on the choice: described as owned, a borrow must be `'static`.

use crate::types::ty::{Kind, MaybeShared, MaybeUnique, Owned, Shared, Unique};

/// The choice that every type allows.
pub(in crate::send) type General = u8;

/// The choice that wins wherever it is allowed.
pub(in crate::send) type Special = i32;

/// The type of one argument.
pub trait Classify<Choice> {
    /// Its description.
    type Kind: Kind;
}

impl<T: 'static> Classify<General> for T {
    type Kind = Owned<T>;
}

impl<T: ?Sized + 'static> Classify<Special> for &T {
    type Kind = Shared<T>;
}

impl<T: ?Sized + 'static> Classify<Special> for &mut T {
    type Kind = Unique<T>;
}

impl<T: ?Sized + 'static> Classify<Special> for Option<&T> {
    type Kind = MaybeShared<T>;
}

impl<T: ?Sized + 'static> Classify<Special> for Option<&mut T> {
    type Kind = MaybeUnique<T>;
}

/// The types of the arguments as a list `(A, (B, ()))`, with `Choices` in a list of the same form.
pub trait ClassifyEach<Choices, Earlier = ()> {
    /// `Earlier` followed by each argument's description, as [`Kinds`](crate::types::abi::Kinds).
    type Kinds;
}

impl<Earlier> ClassifyEach<(), Earlier> for () {
    type Kinds = Earlier;
}

impl<First, Rest, Choice, Choices, Earlier> ClassifyEach<(Choice, Choices), Earlier>
    for (First, Rest)
where
    First: Classify<Choice>,
    Rest: ClassifyEach<Choices, (Earlier, First::Kind)>,
{
    type Kinds = Rest::Kinds;
}
