//! The Rust types that arguments and results have, and the objects that they point to.

use std::cell::{Cell, RefCell};
use std::ptr;

use objc_core::Argument;
use objc_core::prelude::*;

use super::Root;
use crate::signatures::case::{Handle, Pointee, Subject, Type};
use crate::signatures::journal::{Parcel, Seen, Token};

const TEXT: &str = "borrowed";

#[objc_class]
#[derive(Default)]
pub struct Animal {
    base: Root,
}

#[objc_class]
#[derive(Default)]
pub struct Dog {
    base: Animal,
}

#[objc_protocol]
pub trait Pet {}

#[objc_methods]
impl Pet for Dog {}

#[objc_class]
#[derive(Default)]
pub struct Stone {
    base: Root,
}

/// Holds the subjects of one case.
#[objc_class]
#[derive(Default)]
pub struct Stock {
    base: Root,
    animal: Id<Animal>,
    dog: Id<Dog>,
    stone: Id<Stone>,
    plain_dog: Dog,
}

thread_local! {
    static ADDRESSES: RefCell<Vec<(*const Object, Subject)>> = RefCell::default();
    /// What the method is to return.
    pub static RESULT: Cell<Subject> = const { Cell::new(Subject::Nil) };
}

impl Stock {
    /// From now on, objects are recognized as this stock's subjects.
    pub fn introduce(&self, receiver: &Object) {
        let subjects: [(&Object, Subject); _] = [
            (&self.animal, Subject::Animal),
            (&self.dog, Subject::Dog),
            (&self.stone, Subject::Stone),
            (&self.plain_dog, Subject::PlainDog),
            (receiver, Subject::Receiver),
        ];
        ADDRESSES.set(subjects.map(|(object, subject)| (ptr::from_ref(object), subject)).into());
    }

    pub fn strong_counts(&self) -> [usize; 3] {
        [Id::strong_count(&self.animal), Id::strong_count(&self.dog), Id::strong_count(&self.stone)]
    }
}

fn recognize(object: Option<&Object>) -> Seen {
    let Some(object) = object else { return Seen::Object(Subject::Nil) };
    ADDRESSES.with_borrow(|known| {
        let found = known.iter().find(|&&(address, _)| ptr::eq(address, object));
        Seen::Object(found.expect("a handle points to an unknown object").1)
    })
}

/// Everything that a value can be made from.
pub struct Supply<'a> {
    pub stock: &'a Stock,
    pub receiver: &'a Dog,
    pub subject: Subject,
    pub counter: Option<&'a mut u32>,
}

impl<'a> Supply<'a> {
    fn dog(&self) -> &'a Dog {
        match self.subject {
            Subject::Dog => &self.stock.dog,
            Subject::PlainDog => &self.stock.plain_dog,
            Subject::Receiver => self.receiver,
            other => panic!("{other:?} is no dog"),
        }
    }

    fn animal(&self) -> &'a Animal {
        if self.subject == Subject::Animal { &self.stock.animal } else { self.dog() }
    }

    fn stone(&self) -> &'a Stone {
        &self.stock.stone
    }

    fn object(&self) -> &'a Object {
        if self.subject == Subject::Stone { self.stone() } else { self.animal() }
    }
}

/// A type that a message carries.
pub trait Carried<'a>: Sized {
    const TYPE: Type;

    fn make(supply: Supply<'a>) -> Self;
    fn look(self) -> Seen;
    fn into_argument(self) -> Argument<'a>;
}

/// As [`Carried::look`], for a result whose type is known only at run time.
pub fn look_at(result: &Argument<'_>) -> Seen {
    match result.object() {
        Some(object) => recognize(object),
        None if result.get::<()>().is_some() => Seen::Unit,
        None if result.get::<Token>().is_some() => Seen::Token,
        None if result.get::<Parcel>().is_some() => Seen::Parcel,
        None => result.get::<str>().expect("a result has an unknown type").look(),
    }
}

macro_rules! carry_owned {
    ($($owned:ty => $name:ident),*) => {$(
        impl<'a> Carried<'a> for $owned {
            const TYPE: Type = Type::$name;

            fn make(_: Supply<'a>) -> Self { Self::default() }
            fn look(self) -> Seen { Seen::$name }
            fn into_argument(self) -> Argument<'a> { Argument::new(self) }
        }
    )*};
}

carry_owned!(() => Unit, Token => Token, Parcel => Parcel);

impl<'a> Carried<'a> for &'a str {
    const TYPE: Type = Type::Text;

    fn make(_: Supply<'a>) -> Self {
        TEXT
    }

    fn look(self) -> Seen {
        assert_eq!(self, TEXT);
        Seen::Text
    }

    fn into_argument(self) -> Argument<'a> {
        Argument::borrowed(self)
    }
}

impl<'a> Carried<'a> for &'a mut u32 {
    const TYPE: Type = Type::Counter;

    fn make(supply: Supply<'a>) -> Self {
        supply.counter.expect("only a sender has a counter")
    }

    fn look(self) -> Seen {
        *self += 1;
        Seen::Counter
    }

    fn into_argument(self) -> Argument<'a> {
        Argument::borrowed_mut(self)
    }
}

/// `$make` makes the handle from a supply. `$argument` and `$optional` are `Argument`'s constructors.
macro_rules! carry_handle {
    ($handle:ty, $to:ident, $owned:literal, $make:expr, $argument:ident, $optional:ident) => {
        impl<'a> Carried<'a> for $handle {
            const TYPE: Type =
                Type::Handle(Handle { to: Pointee::$to, owned: $owned, optional: false });

            fn make(supply: Supply<'a>) -> Self {
                $make(&supply)
            }

            fn look(self) -> Seen {
                recognize(Some(ObjectType::as_object(&*self)))
            }

            fn into_argument(self) -> Argument<'a> {
                Argument::$argument(self)
            }
        }

        impl<'a> Carried<'a> for Option<$handle> {
            const TYPE: Type =
                Type::Handle(Handle { to: Pointee::$to, owned: $owned, optional: true });

            fn make(supply: Supply<'a>) -> Self {
                (supply.subject != Subject::Nil).then(|| Carried::make(supply))
            }

            fn look(self) -> Seen {
                self.map_or(recognize(None), Carried::look)
            }

            fn into_argument(self) -> Argument<'a> {
                Argument::$optional(self)
            }
        }
    };
}

macro_rules! carry_classes {
    ($($class:ident => $find:expr),*) => {$(
        carry_handle!(&'a $class, $class, false, $find, borrowed, optional);
        carry_handle!(Id<$class>, $class, true, |supply| $find(supply).to_id(), new, new);
    )*};
}

carry_classes! {
    Object => Supply::object, Animal => Supply::animal, Dog => Supply::dog, Stone => Supply::stone
}
carry_handle!(Id<dyn Pet>, Pet, true, |it| Id::upcast(Supply::dog(it).to_id()), new, new);
