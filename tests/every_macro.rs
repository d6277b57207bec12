//! One set of signatures through every macro: a class, an override, a category, a redefinition, a
//! protocol, an adoption, class methods, `imp!` and written signatures.

#![forbid(unsafe_code)]

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::str::Chars;

use objc_core::prelude::*;

trait Holder {
    type Item;
}

impl<T> Holder for Vec<T> {
    type Item = T;
}

type Text<'a> = <Vec<&'a str> as Holder>::Item;

/// A module that declares a method in every way, and tests that each send's outcome passes `check`.
///
/// A class method's result cannot borrow from the receiver, so those are left out for `lends`.
macro_rules! signature {
    (
        $(#[$lends:meta])? $module:ident<$($lifetime:lifetime),*>($($name:ident: $ty:ty = $value:expr),*) -> $result:ty
        { $($body:tt)* } => |$outcome:ident| $check:expr
    ) => {
        #[allow(clippy::needless_lifetimes, clippy::unused_unit, unused_variables)]
        mod $module {
            use super::*;

            #[objc_class]
            #[derive(Default)]
            struct Base { base: Object }

            #[objc_class]
            #[derive(Default)]
            struct Sub { base: Base }

            #[objc_class]
            #[derive(Default)]
            struct Adopter { base: Object }

            #[objc_protocol]
            trait Declares {
                fn required<$($lifetime),*>(&self, $($name: $ty),*) -> $result;
                #[optional]
                fn optional<$($lifetime),*>(&self, $($name: $ty),*) -> $result;
                $(#[$lends])?
                #[class_method]
                fn of_class<$($lifetime),*>(class: Class, $($name: $ty),*) -> $result;
            }

            #[objc_methods]
            impl Base {
                fn own<$($lifetime),*>(&self, $($name: $ty),*) -> $result { $($body)* }
                fn replaced<$($lifetime),*>(&self, $($name: $ty),*) -> $result { unimplemented!() }
                #[dynamic]
                fn late<$($lifetime),*>(&self, $($name: $ty),*) -> $result;
            }

            #[objc_methods]
            impl Sub {
                #[overrides]
                fn own<$($lifetime),*>(&self, $($name: $ty),*) -> $result { $($body)* }
            }

            #[objc_category(Adds)]
            impl Base {
                fn added<$($lifetime),*>(&self, $($name: $ty),*) -> $result { $($body)* }
                #[overrides]
                fn replaced<$($lifetime),*>(&self, $($name: $ty),*) -> $result { $($body)* }
            }

            #[objc_methods]
            impl Declares for Adopter {
                fn required<$($lifetime),*>(&self, $($name: $ty),*) -> $result { $($body)* }
                fn optional<$($lifetime),*>(&self, $($name: $ty),*) -> $result { $($body)* }
                $(#[$lends])?
                #[class_method]
                fn of_class<$($lifetime),*>(_: Class, $($name: $ty),*) -> $result { $($body)* }
            }

            fn selector(name: &str) -> Sel {
                let labels: &[&str] = &[$(stringify!($name)),*];
                let first = if labels.is_empty() { name.to_owned() } else { format!("{name}:") };
                Sel::new(&labels.iter().skip(1).fold(first, |all, label| all + label + ":"))
            }

            macro_rules! check {
                ($send:expr) => {
                    match catch_unwind(AssertUnwindSafe(|| $send)) {
                        $outcome => assert!($check, "{}", stringify!($send)),
                    }
                };
            }

            #[test]
            fn works_everywhere() {
                let (base, sub) = (Id::new(Base::default()), Id::new(Sub::default()));
                let adopter = Id::upcast::<dyn Declares>(Id::new(Adopter::default()));
                check!(base.own($($value),*));
                check!(Base::own(&sub, $($value),*));
                check!(base.added($($value),*));
                check!(base.replaced($($value),*));
                check!(adopter.required($($value),*));
                check!(adopter.optional($($value),*).unwrap());
                $(#[$lends])?
                check!(<dyn Declares>::of_class(adopter.class(), $($value),*));

                let late = imp!(for<$($lifetime),*> |_: &Base, $($name: $ty),*| -> $result { $($body)* });
                base.class().add_method(selector("late"), late).unwrap();
                check!(base.late($($value),*));

                let wrapper = imp!(for<$($lifetime),*> |_: &Base, $($name: $ty),*| -> $result { original!($($name),*) });
                let _guard = base.intercept(selector("own"), wrapper).unwrap();
                check!(written!(base, selector("own"), [$($value),*] for<$($lifetime),*> fn($($ty),*) -> $result));
            }
        }
    };
}

macro_rules! written {
    ($receiver:ident, $selector:expr, [] $($signature:tt)*) => {
        msg_send![$receiver, ($selector); $($signature)*]
    };
    ($receiver:ident, $selector:expr, [$($value:expr),+] $($signature:tt)*) => {
        msg_send![$receiver, ($selector): $($value),+; $($signature)*]
    };
}

type Job = Box<dyn Fn(&str) -> &str + Send>;

signature!(nothing<>() -> () {} => |it| it.is_ok());
signature!(primitives<>(a: u8 = 2, b: &str = "abc") -> usize { usize::from(a) + b.len() } => |it| it.unwrap() == 5);
signature!(owned<>(text: String = "a".into()) -> Vec<String> { vec![text] } => |it| it.unwrap() == ["a"]);
signature!(borrowed_argument<'a>(key: &'a str = "key") -> &'a str { key } => |it| it.unwrap() == "key");
signature!(named_and_free<'a>(key: &'a str = "key") -> usize { key.len() } => |it| it.unwrap() == 3);
signature!(two_lifetimes<'a, 'b>(a: &'a str = "a", b: &'b str = "b") -> (&'b str, &'a str) { (b, a) } => |it| it.unwrap() == ("b", "a"));
signature!(nested<'a, 'b>(list: &'a [&'b str] = &["a"]) -> &'a str { list[0] } => |it| it.unwrap() == "a");
signature!(invariant<'a>(cell: &Cell<&'a str> = &Cell::new("old"), new: &'a str = "new") -> &'a str { cell.replace(new) } => |it| it.unwrap() == "old");
signature!(forever<>(text: &'static str = "a") -> Cow<'static, str> { text.into() } => |it| it.unwrap() == "a");
signature!(hidden_lifetime<>(letters: Chars = "abc".chars()) -> usize { letters.count() } => |it| it.unwrap() == 3);
signature!(projection<>(text: Text<'_> = "abc") -> usize { text.len() } => |it| it.unwrap() == 3);
signature!(trait_object<>(out: &mut dyn Write = &mut String::new()) -> bool { out.write_str("a").is_ok() } => |it| it.unwrap());
signature!(boxed<>(job: Job = Box::new(str::trim), pointer: fn(&str) -> usize = str::len) -> Box<dyn Fn() -> usize> { Box::new(move || pointer(job(" a "))) } => |it| it.unwrap()() == 1);
signature!(#[cfg(false)] lends<>(key: &str = "abc") -> Chars<'_> { "abcd"[key.len()..].chars() } => |it| it.unwrap().eq(['d']));
signature!(infallible<>(none: Option<!> = None) -> Result<u32, !> { Ok(7) } => |it| it.unwrap() == Ok(7));
signature!(never<>(code: u8 = 3) -> ! { std::panic::panic_any(code) } => |it| it.unwrap_err().downcast_ref() == Some(&3u8));
