//! The signatures, each with the code that only the compiler can write for it.

use objc_core::prelude::*;
use objc_core::{Argument, SendError};

use super::rig::Rig;
use super::values::{Animal, Carried, Dog, Pet, Stone, Supply};
use crate::signatures::case::{Signature, Via};
use crate::signatures::journal::{Event, Parcel, Seen, Token, record};

pub struct Row {
    pub signature: Signature,
    /// The class that declares the method.
    pub class: fn() -> Class,
    /// Makes an instance of that class, or of a subclass that `inherits` the method.
    pub instantiate: fn(Rig, inherits: bool) -> Id<Rig>,
    pub replacement: fn() -> Imp,
    pub interception: fn(usize) -> Imp,
    pub answer: fn(&Rig, &mut Invocation<'_>),
    pub take_result: fn(&mut Invocation<'_>) -> Seen,
    pub argument: for<'a> fn(Supply<'a>) -> Argument<'a>,
    /// Sends by one of the paths whose types are known to the compiler.
    pub send: fn(&Rig, Via, Supply<'_>) -> Result<Seen, SendError>,
}

/// Keeps the code if nothing in the signature borrows, or if its result does not.
macro_rules! only_if {
    (all_owned, owned, $code:expr) => {
        $code
    };
    (result_owned, owned, $code:expr) => {
        $code
    };
    (result_owned, borrowed_argument, $code:expr) => {
        $code
    };
    ($condition:ident, $borrows:ident, $code:expr) => {
        unreachable!("the signature borrows")
    };
}

macro_rules! table {
    ($($name:ident: $borrows:ident fn($A:ty) -> $R:ty;)*) => {
        pub static ROWS: &[Row] = &[$($name::ROW),*];

        $(#[allow(clippy::unused_unit, reason = "one result is `()`")]
        mod $name {
            use super::*;

            #[objc_class]
            struct Declarer { base: Rig }

            #[objc_methods]
            impl Declarer {
                fn take(&self, _token: Token, with: $A) -> $R { self.serve(Event::Compiled, with) }
            }

            #[objc_class]
            struct Heir { base: Declarer }

            #[objc_methods]
            impl Heir {
                fn ask_super(&self, token: Token, with: $A) -> Result<Seen, SendError> {
                    try_msg_send![super(self), take: token, with: with].map(Carried::look)
                }
            }

            pub const ROW: Row = Row {
                signature: Signature { argument: <$A>::TYPE, result: <$R>::TYPE },
                class: Class::of::<Declarer>,
                instantiate: |base, inherits| {
                    let base = Declarer { base };
                    if inherits { Id::upcast(Id::new(Heir { base })) } else { Id::upcast(Id::new(base)) }
                },
                replacement,
                interception,
                answer: |_rig, _invocation| {
                    only_if!(result_owned, $borrows, _invocation.set_result(_rig.result::<$R>()))
                },
                take_result: |invocation| invocation.take_result::<$R>().unwrap().look(),
                argument: |supply| <$A>::make(supply).into_argument(),
                send,
            };

            fn replacement() -> Imp {
                imp!(|this: &Declarer, _token: Token, with: $A| -> $R {
                    this.serve(Event::Replacement, with)
                })
            }

            fn interception(number: usize) -> Imp {
                imp!(|_: &Declarer, token: Token, with: $A| -> $R {
                    record(Event::Intercepted(number));
                    original!(token, with)
                })
            }

            fn send(rig: &Rig, via: Via, supply: Supply<'_>) -> Result<Seen, SendError> {
                let to: &Object = rig;
                let selector = sel!(take:with:);
                let token = Token::default();
                let with: $A = Carried::make(supply);
                let result: $R = match via {
                    Via::Typed => to.downcast_ref::<Declarer>().unwrap().take(token, with),
                    Via::Super => return to.downcast_ref::<Heir>().unwrap().ask_super(token, with),
                    Via::Untyped => only_if!(result_owned, $borrows, {
                        try_msg_send![to, take: token, with: with => $R]?
                    }),
                    Via::Written => try_msg_send![to, take: token, with: with; fn(Token, $A) -> $R]?,
                    Via::Computed | Via::ToNil => {
                        let to = (via != Via::ToNil).then_some(to);
                        let result = try_msg_send![to, (selector): token, with; fn(Token, $A) -> $R];
                        return result.map(Carried::look);
                    }
                    Via::Perform => only_if!(all_owned, $borrows, to.perform(selector, (token, with))?),
                    Via::Imp => only_if!(all_owned, $borrows, {
                        let body = to.class().implementation(selector).unwrap();
                        body.call(to, selector, (token, with))?
                    }),
                    _ => unreachable!("{via:?} takes a list of arguments"),
                };
                Ok(result.look())
            }
        })*
    };
}

table! {
    parcel_for_parcel: owned fn(Parcel) -> Parcel;
    parcel_for_nothing: owned fn(Parcel) -> ();
    text_for_text: borrowed_result fn(&str) -> &str;
    text_for_nothing: borrowed_argument fn(&str) -> ();
    counter_for_token: borrowed_argument fn(&mut u32) -> Token;
    counter_for_nothing: borrowed_argument fn(&mut u32) -> ();

    lent_animal_for_token: borrowed_argument fn(&Animal) -> Token;
    lent_dog_for_token: borrowed_argument fn(&Dog) -> Token;
    any_for_token: owned fn(Option<Id<Object>>) -> Token;
    lent_dog_for_nothing: borrowed_argument fn(&Dog) -> ();
    lent_any_for_nothing: borrowed_argument fn(Option<&Object>) -> ();
    animal_for_nothing: owned fn(Id<Animal>) -> ();

    animal_for_animal: owned fn(Id<Animal>) -> Id<Animal>;
    dog_for_dog: owned fn(Id<Dog>) -> Id<Dog>;
    pet_for_any: owned fn(Id<dyn Pet>) -> Option<Id<Object>>;
    object_for_pet: owned fn(Id<Object>) -> Option<Id<dyn Pet>>;
    stone_for_stone: owned fn(Option<Id<Stone>>) -> Option<Id<Stone>>;
    lent_animal_for_object: borrowed_argument fn(Option<&Animal>) -> Id<Object>;

    lent_object_for_lent_animal: borrowed_result fn(&Object) -> &Animal;
    lent_dog_for_lent_dog: borrowed_result fn(&Dog) -> &Dog;
    dog_for_lent_any: borrowed_result fn(Option<Id<Dog>>) -> Option<&Object>;
}
