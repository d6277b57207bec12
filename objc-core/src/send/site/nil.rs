//! What a send to nil gives: the result's `Default`, unless that would make a live object.
//!
//! The `Default` of an [`Id`] allocates an object and runs its `#[init]`. To refuse such results and
//! accept all others, [`Inspect`] takes a *choice*. Every result allows [`General`], and one that holds
//! an `Id` allows [`Special`] as well.
//!
//! The macro passes the literal `0`, whose type is the choice. Where only one `impl` applies, the
//! compiler infers the literal's type from it. Where both do, the literal gets the type that any
//! undecided integer gets, `i32`, which is `Special`, and [`MakesNoObject`] refuses that.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::{Arc, Mutex, RwLock};

use super::receiver::{Nilable, Present};
use crate::object::id::Id;
use crate::object::ivar::Ivar;
use crate::object::traits::ObjectType;

/// The choice that every result allows.
type General = u8;

/// The choice that wins wherever it is allowed.
type Special = i32;

/// Implemented by [`Present`] and [`Nilable`].
#[diagnostic::on_unimplemented(
    message = "the receiver may be nil, and `{R}` has no `Default` to return then",
    note = "use `try_msg_send!`, or unwrap the receiver first"
)]
pub trait OnNil<R> {
    /// The result of a send to nil.
    fn nil() -> R;
}

#[diagnostic::do_not_recommend]
impl<R> OnNil<R> for Present {
    fn nil() -> R {
        unreachable!("the receiver is never nil")
    }
}

#[diagnostic::do_not_recommend]
impl<R: Default> OnNil<R> for Nilable {
    #[inline]
    fn nil() -> R {
        R::default()
    }
}

/// Makes `Choice` [`Special`] if a send to nil would make an object, and [`General`] otherwise.
pub trait Inspect<R, Choice, Place> {}

impl<N, R> Inspect<R, General, ()> for N {}

impl<R: HoldsId<Place>, Place> Inspect<R, Special, Place> for Nilable {}

/// Refuses the choice [`Special`].
#[diagnostic::on_unimplemented(
    message = "the receiver may be nil, and a send to nil cannot give `{R}`",
    label = "this would make a new object",
    note = "ask for `Option<Id<..>>` in place of each `Id<..>`, use `try_msg_send!`, or unwrap the receiver first"
)]
pub trait MakesNoObject<R> {}

#[diagnostic::do_not_recommend]
impl<R> MakesNoObject<R> for General {}

// With a single `impl`, the compiler would infer the choice from this trait.
#[diagnostic::do_not_recommend]
impl<R> MakesNoObject<R> for u16 {}

/// A type whose `Default` has an [`Id`] in it. `Place` says where, which keeps the `impl`s for the
/// elements of a tuple apart.
pub trait HoldsId<Place> {}

impl<T: ObjectType + ?Sized> HoldsId<()> for Id<T> {}

impl<T: HoldsId<Place>, Place, const N: usize> HoldsId<Place> for [T; N] {}

macro_rules! wrappers {
    ($($wrapper:ident)*) => {
        $(impl<T: HoldsId<Place>, Place> HoldsId<Place> for $wrapper<T> {})*
    };
}

wrappers!(Arc Box Cell Ivar Mutex Pin Rc RefCell RwLock);

/// In a tuple's first element.
pub struct InFirst<Place>(Place);

/// In one of a tuple's other elements.
pub struct InRest<Place>(Place);

macro_rules! tuples {
    () => {};
    ($First:ident $($Rest:ident)*) => {
        impl<$First, $($Rest,)* Place> HoldsId<InFirst<Place>> for ($First, $($Rest,)*)
        where
            $First: HoldsId<Place>,
        {
        }

        impl<$First, $($Rest,)* Place> HoldsId<InRest<Place>> for ($First, $($Rest,)*)
        where
            ($($Rest,)*): HoldsId<Place>,
        {
        }

        tuples!($($Rest)*);
    };
}

// Longer tuples have no `Default`.
tuples!(A B C D E F G H I J K L);
