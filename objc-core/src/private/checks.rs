//! The traits and functions by which an expansion has the compiler check the user's code. Each trait
//! that the user can fail to satisfy says what to write instead.

use std::marker::PhantomData;

use crate::Class;
use crate::send::site::typed::TypedMessage;

/// Refuses an untyped send whose first keyword is the name of a typed method.
#[diagnostic::on_unimplemented(
    message = "the receiver's class has a method of this name, but with other arguments or labels",
    label = "not the method's selector",
    note = "label each argument after the first with its parameter's name",
    note = "if this is another message, write its signature after the arguments: `; fn(..) -> _`"
)]
pub trait Spelled {}

#[diagnostic::do_not_recommend]
impl<F, R> Spelled for TypedMessage<'_, F, R> {}

/// Refuses a method that differs from an inherited one in its labels alone.
#[diagnostic::on_unimplemented(
    message = "an inherited method has this name and number of arguments, but other labels",
    label = "overrides nothing",
    note = "to override it, give the parameters after the first the names that it gives them",
    note = "for a separate method, write its selector out: `#[selector(\"...\")]`"
)]
pub trait SameLabels {}

#[diagnostic::do_not_recommend]
impl<F, R> SameLabels for TypedMessage<'_, F, R> {}

/// What `#[overrides]` asks for where no superclass declares the message. Nothing implements it.
#[diagnostic::on_unimplemented(
    message = "this method is marked `#[overrides]`, but no inherited method has its selector",
    label = "overrides nothing",
    note = "check the name and the parameter names, and import the category that declares it"
)]
pub trait Inherited {}

/// What `#[wraps]` asks for where the class has no such message. Nothing implements it.
#[diagnostic::on_unimplemented(
    message = "this method is marked `#[wraps]`, but the class has no method with its selector",
    label = "wraps nothing",
    note = "check the name and the parameter names, and import the category that declares it"
)]
pub trait Wrapped {}

/// What an adoption asks for where its protocol lacks the message. Nothing implements it.
#[diagnostic::on_unimplemented(
    message = "the protocol has no method with this selector",
    label = "not in the protocol",
    note = "use the protocol's name and parameter names, or move the method to another block"
)]
pub trait InProtocol {}

/// The types of a typed message's arguments, as a tuple, and of its result.
pub fn types_of<A, R>(_: TypedMessage<'_, fn(A), R>) -> (PhantomData<A>, PhantomData<R>) {
    (PhantomData, PhantomData)
}

macro_rules! comparison {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        pub trait $name<Written> {
            /// `T`. If the types differ it is unknown, so the compiler reports nothing further.
            type Then<T>;

            /// Returns `value`.
            fn then<T>(declared: PhantomData<Self>, value: T) -> Self::Then<T>;
        }

        #[diagnostic::do_not_recommend]
        impl<Same> $name<Same> for Same {
            type Then<T> = T;

            fn then<T>(_: PhantomData<Self>, value: T) -> T {
                value
            }
        }
    };
}

comparison! {
    /// Holds the parameters of an override or an adopted method to the declared ones.
    #[diagnostic::on_unimplemented(
        message = "this method takes `{Written}`, but its message is declared to take `{Self}`",
        label = "other parameter types",
        note = "use the types that the superclass, category or protocol declares, or rename the method"
    )]
    SameParameters
}

comparison! {
    /// Holds the result of an override or an adopted method to the declared one.
    #[diagnostic::on_unimplemented(
        message = "this method returns `{Written}`, but its message is declared to return `{Self}`",
        label = "another result type",
        note = "use the type that the superclass, category or protocol declares, or rename the method"
    )]
    SameResult
}

/// The first parameter of a class method. It is sealed, since the runtime passes a [`Class`].
#[diagnostic::on_unimplemented(
    message = "the first parameter is the receiver, and `{Self}` cannot be one",
    label = "not `Class`",
    note = "a class method takes `class: Class` first",
    note = "an instance method takes `&self`, or `this: &YourClass` in `imp!`"
)]
pub trait IsClass: sealed::Sealed {
    /// Naming this is the check.
    const CHECK: () = ();
}

mod sealed {
    pub trait Sealed {}
}

impl sealed::Sealed for Class {}

#[diagnostic::do_not_recommend]
impl IsClass for Class {}

/// What `F`, of the form `fn(&()) -> R`, returns for a `'static` receiver.
///
/// This fills in each lifetime that `R` elides, even those that the macro cannot see, as in a bare
/// `Chars`.
pub type StaticResult<F> = <F as Returns>::Result;

/// The trait behind [`StaticResult`].
pub trait Returns {
    /// The function's result.
    type Result;
}

impl<F: Fn(&'static ()) -> R, R> Returns for F {
    type Result = R;
}

/// Stands for the lifetime `'r`, which the compiler may neither shorten nor lengthen.
pub type Exactly<'r> = PhantomData<fn(&'r ()) -> &'r ()>;

/// Compiles only if the value is what `F`, of the form `fn(&()) -> R`, returns for a receiver that
/// lives for `'r`.
pub fn is_result<'r, F: Fn(&'r ()) -> R + 'static, R>(_: Exactly<'r>, _: R) {}

/// Compiles only if what `F` returns is a valid type for a receiver as short-lived as this one.
pub fn returns_for_any_receiver<'r, F: Fn(&'r ()) -> R, R>(_: &'r ()) {}

/// Returns `value`, and so makes each inferred lifetime in its type `'static`, as it is in the
/// signature that the macro derives from the same tokens.
#[inline(always)]
pub fn fixed<T: 'static>(value: T) -> T {
    value
}
