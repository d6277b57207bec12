//! What a type can do, as found out where a declaration names it.
//!
//! `Probe::<T>::COPY` is the inherent constant if `T: Copy`, and otherwise the one in [`Fallback`].
//! That choice is made only for concrete types, which is why the macros spell each probe out.

use std::any::{Any, TypeId};
use std::borrow::Borrow;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::marker::PhantomData;
use std::str::FromStr;

use super::codec::{ValueCodec, ValueType};
use super::result::{self, ResultOps, Split, ToError, first_some};
use super::returned::ReturnedError;
use super::{Opaque, Value, builtin, text};
use crate::class::descriptor::construct;
use crate::class::descriptor::{Constructor, Hooks};
use crate::load::startup;
use crate::object::header::Object;
use crate::object::traits::{KindOf, ObjcClass};
use crate::types::ty::Type;
use crate::types::type_map::{DeclaredTypes, TypeMap};
use crate::value::argument::Argument;

static TYPE_OPS: TypeMap<TypeOps> = TypeMap::new();

/// By the type of its `Ok`, a `Result` that can show that value. No method may name the type alone.
static SHOWN_AS_OK: TypeMap<ResultOps> = TypeMap::new();

/// Copies arguments of one type out of their message, and makes new ones from the copies.
#[derive(Clone, Copy)]
pub struct Cloner {
    pub(crate) keep: fn(&Argument<'_>) -> Option<Opaque>,
    /// Fills a vacant argument in place, as moving it would stall.
    pub(crate) write: for<'v> fn(&'v Opaque, &mut Argument<'v>) -> Option<()>,
    /// Both steps in one, for an argument that is owned.
    pub(super) clone: fn(&Argument<'_>) -> Option<Argument<'static>>,
}

impl Cloner {
    pub(crate) fn lend(self, kept: &Opaque) -> Option<Argument<'_>> {
        let mut argument = Argument::vacant(kept.ty());
        (self.write)(kept, &mut argument).map(|()| argument)
    }

    pub(super) fn write_clone<T: Clone + 'static>(
        kept: &Opaque,
        argument: &mut Argument<'_>,
    ) -> Option<()> {
        kept.get::<T>().map(|value| argument.put(value.clone()))
    }

    pub(super) fn write_reference<'v, T: ToOwned + ?Sized + 'static>(
        kept: &'v Opaque,
        argument: &mut Argument<'v>,
    ) -> Option<()> {
        kept.get::<T::Owned>().map(|owned| *argument = Argument::borrowed::<T>(owned.borrow()))
    }

    pub(super) fn clone_argument<T: Clone + 'static>(
        argument: &Argument<'_>,
    ) -> Option<Argument<'static>> {
        argument.get::<T>().cloned().map(Argument::new)
    }

    pub(super) fn never_clone(_: &Argument<'_>) -> Option<Argument<'static>> {
        None
    }

    pub(crate) const fn by_value<T: Clone + Send + Sync + 'static>() -> Self {
        Self {
            keep: |argument| argument.get::<T>().cloned().map(Opaque::new),
            write: Self::write_clone::<T>,
            clone: Self::clone_argument::<T>,
        }
    }

    pub(crate) const fn by_reference<T: ToOwned<Owned: Send + Sync> + ?Sized + 'static>() -> Self {
        Self {
            keep: |argument| argument.get::<T>().map(|value| Opaque::new(value.to_owned())),
            write: Self::write_reference::<T>,
            clone: Self::never_clone,
        }
    }
}

/// Proof that the type with this id is `Copy`.
#[derive(Clone, Copy, PartialEq)]
pub struct IsCopy(pub(super) TypeId);

pub(super) type Parse = fn(&str) -> Result<Value, ReturnedError>;
pub(super) type Show = fn(&Opaque) -> Option<&dyn Debug>;

/// What the types `T` and `&T` can do.
pub struct TypeOps {
    /// The ids of `T` and of `&T`.
    pub(super) ids: [TypeId; 2],
    pub(super) copy: Option<IsCopy>,
    pub(super) default: Option<fn() -> Argument<'static>>,
    /// For `T` and for `&T`.
    pub(super) cloners: [Option<Cloner>; 2],
    /// Each is set only where `cloners` has none. Its copies stay on their thread.
    pub(super) local_cloners: [Option<Cloner>; 2],
    pub(super) codec: Option<ValueCodec>,
    pub(super) parse: Option<Parse>,
    pub(super) debug: Option<Show>,
    /// Set if `T` is a `Result`.
    pub(super) result: Option<ResultOps>,
}

impl TypeOps {
    /// Each part is checked against its type where it is used, so a wrong one does no harm.
    #[expect(clippy::too_many_arguments, reason = "only `__type_ops!` calls it")]
    pub const fn new<T: ?Sized + 'static>(
        copy: Option<IsCopy>,
        default: Option<fn() -> Argument<'static>>,
        cloners: [Option<Cloner>; 2],
        [of_value_type, by_look_up]: [Option<ValueCodec>; 2],
        [by_serde, ok_by_serde]: [Option<ValueCodec>; 2],
        parsers: [Option<Parse>; 2],
        debug: Option<Show>,
        mut result: Option<ResultOps>,
    ) -> Self {
        let codec = match &mut result {
            Some(result) => {
                result.ok_codec = ValueCodec::best(of_value_type, ok_by_serde, by_look_up);
                None
            }
            None => ValueCodec::best(of_value_type, by_serde, by_look_up),
        };
        let ids = [TypeId::of::<fn(T)>(), TypeId::of::<fn(&T)>()];
        let parse = first_some(&parsers);
        Self {
            ids,
            copy,
            default,
            cloners,
            local_cloners: [None, None],
            codec,
            parse,
            debug,
            result,
        }
    }

    /// Adds cloners for `T` and for `&T` that do not need `Send + Sync`.
    #[must_use]
    pub const fn or_local(self, by_value: Option<Cloner>, by_reference: Option<Cloner>) -> Self {
        let local_cloners = [
            if self.cloners[0].is_none() { by_value } else { None },
            if self.cloners[1].is_none() { by_reference } else { None },
        ];
        Self { local_cloners, ..self }
    }

    pub(super) fn register(&'static self) {
        for id in self.ids {
            TYPE_OPS.insert(id, self);
        }
        if let Some(codec) = &self.codec {
            (codec.register_parts)();
        }
        if let Some(result) = &self.result
            && let Some(codec) = &result.ok_codec
        {
            codec.register_for_part(result.ok);
        }
        if let Some(result) = self.result.as_ref().filter(|it| it.debug_ok.is_some()) {
            SHOWN_AS_OK.insert(result.ok.id, result);
        }
    }

    /// The id of `T`.
    #[cfg(feature = "bundles")]
    pub(crate) fn id(&self) -> TypeId {
        self.ids[0]
    }

    /// Takes the place of `old`, an earlier build's operations of this type, where those are in use.
    #[cfg(feature = "bundles")]
    pub(crate) fn supersede(&'static self, old: &Self) {
        for id in self.ids {
            TYPE_OPS.replace(id, old, self);
        }
        if let (Some(old), Some(new)) = (&old.result, &self.result) {
            SHOWN_AS_OK.replace(new.ok.id, old, new);
        }
    }
}

impl<const N: usize> DeclaredTypes for [TypeOps; N] {
    fn register(&'static self) {
        register_declared(self);
    }

    fn get(&'static self, index: usize) -> Option<&'static dyn Any> {
        Some(self.as_slice().get(index)?)
    }
}

/// Makes `declared` the operations of each of their types that has none yet.
pub(crate) fn register_declared(declared: &'static [TypeOps]) {
    // The built-in operations go first, as they know more than a probe can find out.
    builtin::register();
    declared.iter().for_each(TypeOps::register);
}

impl Type {
    #[inline]
    pub(super) fn type_ops(&'static self) -> Option<&'static TypeOps> {
        TYPE_OPS.of(self).or_else(|| self.declared_type_ops())
    }

    #[cold]
    fn declared_type_ops(&'static self) -> Option<&'static TypeOps> {
        builtin::register();
        _ = startup::attach_linked();
        TYPE_OPS.of(self)
    }

    /// Set if this is a `Result`, with any lifetimes, and not a reference to one.
    pub(super) fn result_ops(&'static self) -> Option<&'static ResultOps> {
        let type_ops = match self.type_ops() {
            None if self.borrows() => TYPE_OPS.of_erased(self)?,
            found => found?,
        };
        type_ops.result.as_ref().filter(|_| type_ops.ids[0] == self.erased)
    }

    pub(super) fn debug(&'static self) -> Option<Show> {
        self.type_ops().and_then(|it| it.debug).or_else(|| SHOWN_AS_OK.of(self)?.debug_ok)
    }
}

/// The [`TypeOps`] of a concrete type.
#[doc(hidden)]
#[macro_export]
macro_rules! __type_ops {
    ($ty:ty) => {{
        #[allow(unused_imports)]
        use $crate::__private::{Fallback as _, Probe as __Probe};
        $crate::__private::TypeOps::new::<$ty>(
            <__Probe<$ty>>::COPY,
            <__Probe<$ty>>::DEFAULT,
            [<__Probe<$ty>>::BY_VALUE, <__Probe<$ty>>::BY_REFERENCE],
            [<__Probe<$ty>>::OF_VALUE_TYPE, <__Probe<$ty>>::CODEC],
            $crate::__serde_codecs!(__Probe<$ty>),
            [<__Probe<$ty>>::PARSE, <__Probe<$ty>>::PARSE_DISPLAYED],
            <__Probe<$ty>>::DEBUG,
            $crate::__private::ResultOps::new(
                <__Probe<$ty>>::RESULT,
                <__Probe<$ty>>::SPLIT_REFERENCE,
                <__Probe<$ty>>::PLAIN_OK,
                [
                    <__Probe<$ty>>::SHARED_ERR,
                    <__Probe<$ty>>::LOCAL_ERR,
                    <__Probe<$ty>>::DISPLAYED_ERR,
                    <__Probe<$ty>>::DEBUGGED_ERR,
                    <__Probe<$ty>>::LOCAL_DEBUGGED_ERR,
                ],
                <__Probe<$ty>>::DEBUG_OK,
            ),
        )
        .or_local(<__Probe<$ty>>::LOCAL_BY_VALUE, <__Probe<$ty>>::LOCAL_BY_REFERENCE)
    }};
}

/// The codecs that serde gives a type and, if it is a `Result`, its `Ok`.
#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __serde_codecs {
    ($probe:ty) => {
        [<$probe>::SERDE, <$probe>::SERDE_OK]
    };
}

/// Without the feature, nothing is asked.
#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __serde_codecs {
    ($probe:ty) => {
        [$crate::__private::None; 2]
    };
}

/// Asks which traits `T` implements.
pub struct Probe<T: ?Sized>(PhantomData<T>);

/// The answers for a type that lacks the trait in question.
#[allow(missing_docs)]
pub trait Fallback {
    const COPY: Option<IsCopy> = None;
    const DEFAULT: Option<fn() -> Argument<'static>> = None;
    const BY_VALUE: Option<Cloner> = None;
    const BY_REFERENCE: Option<Cloner> = None;
    const LOCAL_BY_VALUE: Option<Cloner> = None;
    const LOCAL_BY_REFERENCE: Option<Cloner> = None;
    const CODEC: Option<ValueCodec> = None;
    const OF_VALUE_TYPE: Option<ValueCodec> = None;
    const SERDE: Option<ValueCodec> = None;
    const PARSE: Option<Parse> = None;
    const PARSE_DISPLAYED: Option<Parse> = None;
    const DEBUG: Option<Show> = None;
    const RESULT: Option<ResultOps> = None;
    const SPLIT_REFERENCE: Option<Split> = None;
    const SERDE_OK: Option<ValueCodec> = None;
    const PLAIN_OK: Option<Cloner> = None;
    const DEBUG_OK: Option<Show> = None;
    const SHARED_ERR: Option<ToError> = None;
    const LOCAL_ERR: Option<ToError> = None;
    const DISPLAYED_ERR: Option<ToError> = None;
    const DEBUGGED_ERR: Option<ToError> = None;
    const LOCAL_DEBUGGED_ERR: Option<ToError> = None;
    const HAS_DROP: bool = false;
    const CONSTRUCTOR: Option<Constructor> = None;
    const RESOLVE: Option<Hooks> = None;
    const FORWARD: Option<Hooks> = None;
}

impl<T: ?Sized> Fallback for Probe<T> {}

macro_rules! probes {
    ($([$($generics:tt)*] $ty:ty { $name:ident: $answer:ty = $value:expr })*) => {$(
        #[allow(missing_docs, drop_bounds)]
        impl<$($generics)*> Probe<$ty> {
            pub const $name: $answer = $value;
        }
    )*};
}

probes! {
    [T: Copy + 'static] T { COPY: Option<IsCopy> = Some(IsCopy(TypeId::of::<fn(T)>())) }
    [T: Default + 'static] T { DEFAULT: Option<fn() -> Argument<'static>> = Some(|| Argument::new(T::default())) }
    [T: Clone + Send + Sync + 'static] T { BY_VALUE: Option<Cloner> = Some(Cloner::by_value::<T>()) }
    [T: ToOwned<Owned: Send + Sync> + ?Sized + 'static] T {
        BY_REFERENCE: Option<Cloner> = Some(Cloner::by_reference::<T>())
    }
    [T: Clone + 'static] T { LOCAL_BY_VALUE: Option<Cloner> = Some(Cloner::local_by_value::<T>()) }
    [T: ToOwned + ?Sized + 'static] T {
        LOCAL_BY_REFERENCE: Option<Cloner> = Some(Cloner::local_by_reference::<T>())
    }
    [T: ValueType] T { OF_VALUE_TYPE: Option<ValueCodec> = Some(ValueCodec::of::<T>()) }
    [T: ValueType] [T] { OF_VALUE_TYPE: Option<ValueCodec> = Some(ValueCodec::of_slice::<T>()) }
    [T: Clone + Send + Sync + 'static] Option<T> { CODEC: Option<ValueCodec> = Some(ValueCodec::of_any_option::<T>()) }
    [T: Clone + Send + Sync + 'static] Vec<T> { CODEC: Option<ValueCodec> = Some(ValueCodec::of_any_vec::<T>()) }
    [T: Clone + Send + Sync + 'static] [T] { CODEC: Option<ValueCodec> = Some(ValueCodec::of_any_slice::<T>()) }
    [T: FromStr<Err: Into<Box<dyn Error + Send + Sync>>> + Clone + Send + Sync + 'static] T {
        PARSE: Option<Parse> = Some(text::from_str::<T>)
    }
    [T: FromStr<Err: Display> + Clone + Send + Sync + 'static] T {
        PARSE_DISPLAYED: Option<Parse> = Some(text::from_str_displayed::<T>)
    }
    [T: Debug + 'static] T { DEBUG: Option<Show> = Some(show::<T>) }

    [T: 'static, E: 'static] Result<T, E> { RESULT: Option<ResultOps> = Some(ResultOps::of::<T, E>()) }
    [T: ?Sized + 'static, E: 'static] Result<&'static T, E> {
        SPLIT_REFERENCE: Option<Split> = Some(result::split_reference::<T, E>)
    }
    // A `Result` has no codec, so there these two probes answer for its `Ok`.
    [T: ValueType, E] Result<T, E> { OF_VALUE_TYPE: Option<ValueCodec> = Some(ValueCodec::of::<T>()) }
    [T: Clone + Send + Sync + 'static, E] Result<Option<T>, E> {
        CODEC: Option<ValueCodec> = Some(ValueCodec::of_any_option::<T>())
    }
    [T: Clone + Send + Sync + 'static, E] Result<Vec<T>, E> {
        CODEC: Option<ValueCodec> = Some(ValueCodec::of_any_vec::<T>())
    }
    [T: Clone + Send + Sync + 'static, E] Result<T, E> {
        PLAIN_OK: Option<Cloner> = Some(Cloner::by_value::<T>())
    }
    [T: Debug + 'static, E] Result<T, E> { DEBUG_OK: Option<Show> = Some(show::<T>) }
    [T, E: Into<Box<dyn Error + Send + Sync>> + 'static] Result<T, E> {
        SHARED_ERR: Option<ToError> = Some(result::shared_err::<E>)
    }
    [T, E: Into<Box<dyn Error>> + 'static] Result<T, E> {
        LOCAL_ERR: Option<ToError> = Some(result::local_err::<E>)
    }
    [T, E: Display + Send + Sync + 'static] Result<T, E> {
        DISPLAYED_ERR: Option<ToError> = Some(result::displayed_err::<E>)
    }
    [T, E: Debug + Send + Sync + 'static] Result<T, E> {
        DEBUGGED_ERR: Option<ToError> = Some(result::debugged_err::<E>)
    }
    [T, E: Debug + 'static] Result<T, E> {
        LOCAL_DEBUGGED_ERR: Option<ToError> = Some(result::local_debugged_err::<E>)
    }

    [T: Drop] T { HAS_DROP: bool = true }
    [T: ObjcClass + KindOf<Object> + Default] T { CONSTRUCTOR: Option<Constructor> = Some(construct::<T>) }
}

fn show<T: Debug + 'static>(kept: &Opaque) -> Option<&dyn Debug> {
    Some(kept.get::<T>()?)
}
