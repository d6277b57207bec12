//! Signatures, and the typed selectors that pair them with a selector.
//!
//! Invariant: a [`Signature`] describes its types truly. In one that is not `linked`, the lifetimes
//! of each parameter are its own, and those of the result are the receiver's. That is what lets two
//! signatures be compared one type at a time.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::{fmt, mem, ptr};

use super::abi::{Apply, Arguments, Code, Kinds, apply, discard};
use super::ty::{Kind, Owned, Type};

/// The types of a message's arguments and result. Prints as `fn(&str, u32) -> usize`.
#[doc(alias = "NSMethodSignature")]
pub struct Signature {
    parameters: &'static [&'static Type],
    result: &'static Type,
    /// Where a named lifetime ties an argument to something else: the id of the whole function
    /// type, receiver included.
    linked: Option<TypeId>,
    is_untyped: bool,
    pub(crate) apply: Apply,
    /// [`discard`] for these types.
    discard: Code,
}

/// The signature with the parameters `P` and the result `R`.
///
/// # Safety
/// Each `Written` pairs a type with its own `fn` type, and no named lifetime ties them together.
#[inline(always)]
pub const unsafe fn signature<P: Kinds, R: Kind>() -> &'static Signature {
    const { &Signature::new::<P, R>(None) }
}

/// As [`signature`], where named lifetimes tie the types together as they do in `Whole`.
///
/// # Safety
/// Each `Written` pairs a type with its own `fn` type, and `Whole` is `fn(&(), P...) -> R`.
pub const unsafe fn linked_signature<P: Kinds, R: Kind, Whole: 'static>() -> &'static Signature {
    const { &Signature::new::<P, R>(Some(TypeId::of::<Whole>())) }
}

impl Signature {
    const fn new<P: Kinds, R: Kind>(linked: Option<TypeId>) -> Self {
        let discard = Code::new(discard::<P::Erased, R::Erased> as *const ());
        Self {
            parameters: P::TYPES,
            result: R::TYPE,
            linked,
            is_untyped: false,
            apply: apply::<P::Erased, R::Erased>,
            discard: discard.expect("a function is not null"),
        }
    }

    /// The signature in which every argument and the result are owned.
    #[inline(always)]
    pub(crate) const fn owned<A: Arguments<Owned: Kinds>, R: 'static>() -> &'static Self {
        // SAFETY: `Owned` pairs each type with its own `fn` type, and has no open lifetimes.
        unsafe { signature::<A::Owned, Owned<R>>() }
    }

    /// This signature, marked so that a message with other types is converted to it.
    ///
    /// # Safety
    /// The type of each parameter and of the result is `Value`.
    pub(crate) const unsafe fn made_untyped(&self) -> Self {
        Self { is_untyped: true, ..*self }
    }

    /// Whether this is the signature of a method that has [no Rust types](Self::untyped).
    #[inline]
    pub fn is_untyped(&self) -> bool {
        self.is_untyped
    }

    /// Whether this is untyped, and takes `count` arguments.
    #[inline]
    pub(crate) fn converts(&self, count: usize) -> bool {
        self.is_untyped && self.parameters.len() == count
    }

    /// The types of the arguments, the receiver aside.
    #[doc(alias("method_getNumberOfArguments", "method_getArgumentType"))]
    #[inline]
    pub fn parameters(&self) -> &'static [&'static Type] {
        self.parameters
    }

    /// The type of the result.
    #[doc(alias = "method_getReturnType")]
    #[inline]
    pub fn result(&self) -> &'static Type {
        self.result
    }

    /// Whether a named lifetime ties an argument to another, to the receiver or to the result.
    /// Such a method answers only to exactly its own signature.
    #[inline]
    pub fn is_linked(&self) -> bool {
        self.linked.is_some()
    }

    /// Calls `code` natively, and drops its result.
    ///
    /// # Safety
    /// `code` has this signature and takes `receiver`, and `A` is exactly the parameters' types.
    #[inline(always)]
    pub(crate) unsafe fn call_discarding<A>(&self, code: Code, receiver: *const (), arguments: A) {
        // SAFETY: the function is `discard` for the parameters' types, which `A` is but for lifetimes.
        unsafe {
            let discard = mem::transmute::<Code, unsafe fn(*const (), A, Code)>(self.discard);
            discard(receiver, arguments, code);
        }
    }

    /// How this signature differs from `other`, where the two print the same.
    pub(crate) fn hidden_difference(&self, other: &Self) -> Option<String> {
        if self == other || self.to_string() != other.to_string() {
            return None;
        }
        let parameters = self.parameters.iter().zip(other.parameters);
        let mut pairs = parameters.chain([(&self.result, &other.result)]);
        let in_a_type = pairs.find_map(|(ours, theirs)| ours.hidden_difference(theirs));
        Some(in_a_type.unwrap_or_else(|| "their named lifetimes are linked differently".to_owned()))
    }

    /// Whether a message of these types makes sense for any receiver, however short-lived.
    #[inline]
    pub(crate) fn is_forwardable(&self) -> bool {
        !self.is_linked() && !self.result.borrows()
    }
}

impl PartialEq for Signature {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
            || self.linked == other.linked
                && self.result == other.result
                && self.parameters == other.parameters
    }
}

impl Eq for Signature {}

/// Writes `fn(A, B) -> R`.
pub(crate) fn write_signature(
    f: &mut fmt::Formatter<'_>,
    parameters: &[&Type],
    result: Option<&Type>,
) -> fmt::Result {
    f.write_str("fn(")?;
    for (index, parameter) in parameters.iter().enumerate() {
        write!(f, "{}{parameter}", if index == 0 { "" } else { ", " })?;
    }
    f.write_str(")")?;
    match result {
        Some(result) if !result.is::<()>() => write!(f, " -> {result}"),
        _ => Ok(()),
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_linked() {
            f.write_str("for<'_> ")?;
        }
        write_signature(f, self.parameters, Some(self.result))
    }
}

impl fmt::Debug for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A *typed selector*: a selector and the signature that it is sent with.
///
/// Its address is what the method caches compare, so a hit needs no type check. One
/// constant may have several addresses; each is cached on its own.
#[repr(C)]
pub struct TypedSel {
    pub(crate) name: &'static str,
    pub(crate) signature: &'static Signature,
}

impl TypedSel {
    /// For sending the selector `name` with `signature`.
    pub const fn new(name: &'static str, signature: &'static Signature) -> Self {
        Self { name, signature }
    }

    #[inline(always)]
    pub(crate) fn address(&'static self) -> usize {
        ptr::from_ref(self).addr()
    }
}
