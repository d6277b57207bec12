//! What `msg_send!` accepts before its comma.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use crate::class::Class;
use crate::class::dispatch_table::DispatchTable;
use crate::object::header::Object;
use crate::object::id::Id;
use crate::object::traits::{ObjectType, Subclass};
use crate::object::weak::Weak;
use crate::send::destination::Destination;

/// A receiver that is never nil.
pub struct Present;

/// A receiver that may be nil.
pub struct Nilable;

/// A reference to a receiver expression. The object lives for `'o`, and the slot for `'s`.
#[diagnostic::on_unimplemented(
    message = "messages cannot be sent to this",
    label = "not an object",
    note = "a receiver is an `Id`, a `Weak`, a reference to an object, a `Class`, or an `Option` of one"
)]
pub trait Receiver<'s, 'o> {
    /// The type whose declared messages are checked at compile time.
    type Static: ObjectType + ?Sized;
    /// [`Present`] or [`Nilable`].
    type Nil;
    /// What keeps a weak receiver alive during the send.
    type Held;

    /// The object, unless it is nil.
    fn object(self, slot: &'s mut Option<Self::Held>) -> Option<&'o Self::Static>;
}

macro_rules! receiver {
    ([$($generics:tt)*] $ty:ty => $object:ty, $nil:ty, |$this:ident| $get:expr) => {
        #[diagnostic::do_not_recommend]
        impl<'o, $($generics)*> Receiver<'_, 'o> for $ty {
            type Static = $object;
            type Nil = $nil;
            type Held = ();

            #[inline(always)]
            fn object(self, _: &mut Option<()>) -> Option<&'o $object> {
                let $this = self;
                $get
            }
        }
    };
}

receiver!([T: ObjectType + ?Sized] &&'o T => T, Present, |this| Some(*this));
receiver!([T: ObjectType + ?Sized] &'o Id<T> => T, Present, |this| Some(&**this));
receiver!([T: ObjectType + ?Sized] &&'o Id<T> => T, Present, |this| Some(&***this));
receiver!([T: ObjectType + ?Sized] &&&'o Id<T> => T, Present, |this| Some(&****this));
receiver!([] &Class => Object, Present, |this| Some((*this).into()));
receiver!([] &&Class => Object, Present, |this| Some((**this).into()));
receiver!([T: ObjectType + ?Sized] &Option<&'o T> => T, Nilable, |this| *this);
receiver!([T: ObjectType + ?Sized] &'o Option<Id<T>> => T, Nilable, |this| this.as_deref());
receiver!([T: ObjectType + ?Sized] &&'o Option<Id<T>> => T, Nilable, |this| (*this).as_deref());
receiver!([T: ObjectType + ?Sized] &Option<&'o Id<T>> => T, Nilable, |this| this.map(|id| &**id));
receiver!([] &Option<Class> => Object, Nilable, |this| this.map(Into::into));

macro_rules! weak_receiver {
    ($ty:ty) => {
        #[diagnostic::do_not_recommend]
        impl<'s, T: ObjectType + ?Sized> Receiver<'s, 's> for $ty {
            type Static = T;
            type Nil = Nilable;
            type Held = Id<T>;

            #[inline]
            fn object(self, slot: &'s mut Option<Id<T>>) -> Option<&'s T> {
                *slot = self.upgrade();
                slot.as_deref()
            }
        }
    };
}

weak_receiver!(&Weak<T>);
weak_receiver!(&&Weak<T>);

/// Unless the receiver is nil: the object by its static type, on which the macro looks for a typed
/// typed message, and where the message goes.
pub type Opened<'o, T, N> = Option<(&'o T, Address<'o, N>)>;

/// Where a message goes. `N` says whether the receiver could have been nil.
pub struct Address<'o, N> {
    receiver: &'o Object,
    /// Where a send to `super` starts. It makes a [`Destination`] with the receiver.
    start: Option<&'static DispatchTable>,
    nil: PhantomData<N>,
}

impl<'o, N> Address<'o, N> {
    pub(in crate::send) fn receiver(&self) -> &'o Object {
        self.receiver
    }

    #[inline(always)]
    pub(in crate::send) fn is_super(&self) -> bool {
        self.start.is_some()
    }

    /// An ordinary receiver's table is read only now, after the arguments have been evaluated.
    #[inline(always)]
    pub(in crate::send) fn destination(&self) -> Destination<'o> {
        match self.start {
            None => Destination::of(self.receiver),
            // SAFETY: `open_super` took the receiver and the table from one destination.
            Some(table) => unsafe { Destination::starting_at(self.receiver, table) },
        }
    }
}

/// Opens an ordinary receiver.
#[inline]
pub fn open<'s, 'o, R: Receiver<'s, 'o>>(
    receiver: R,
    slot: &'s mut Option<R::Held>,
) -> Opened<'o, R::Static, R::Nil> {
    // Not `?`, which an unoptimised build would compile for each class.
    #[expect(clippy::question_mark)]
    let Some(object) = receiver.object(slot) else { return None };
    Some((object, Address { receiver: object.as_object(), start: None, nil: PhantomData }))
}

/// The receiver of `super(...)` in a method of the class `T`.
#[diagnostic::on_unimplemented(
    message = "`super` takes the method's own receiver, not `{Self}`",
    note = "write `super(self)` in an instance method, and `super(class)` in a class method"
)]
pub trait SuperReceiver<'o, T: Subclass> {
    /// The type whose declared messages are checked at compile time.
    type Static: 'o;

    /// The receiver by that type, and the target.
    fn split(self) -> (&'o Self::Static, Destination<'o>);
}

#[diagnostic::do_not_recommend]
impl<'o, T: Subclass> SuperReceiver<'o, T> for &'o T {
    type Static = T::Super;

    #[inline(always)]
    fn split(self) -> (&'o T::Super, Destination<'o>) {
        (&**self, Destination::instance_super(self))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Subclass> SuperReceiver<'static, T> for Class {
    type Static = Object;

    #[inline(always)]
    #[track_caller]
    fn split(self) -> (&'static Object, Destination<'static>) {
        (self.into(), Destination::class_super::<T>(self))
    }
}

/// Opens the receiver of a send to `super`, in a method of the class `T`.
#[inline]
#[track_caller]
pub fn open_super<'o, T: Subclass, R: SuperReceiver<'o, T>>(
    receiver: R,
) -> Opened<'o, R::Static, Present> {
    let (object, destination) = receiver.split();
    let start = Some(destination.table());
    Some((object, Address { receiver: destination.receiver(), start, nil: PhantomData }))
}
