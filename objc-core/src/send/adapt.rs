//! Matching what was sent to what a method declares.
//!
//! Nothing is coerced, with two exceptions: an object passes wherever its class is a kind of the
//! declared one, and asking for `()` discards any result. Everything that can be checked before the
//! body runs is.
#![allow(unsafe_code)]

use std::ptr;

use smallvec::SmallVec;

use super::argument::Argument;
use super::deliver::Request;
use super::error::{Cause, SendError};
use super::fast::Target;
use crate::object::handle_type::HandleType;
use crate::object::header::Object;
use crate::types::abi::Frame;
use crate::types::signature::Signature;
use crate::types::ty::Type;

/// What a sender will take as the result.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    /// `None` for whatever the method returns.
    pub(super) ty: Option<&'static Type>,
    /// Null, or the sender's own room for a `ty`, which saves allocating for a large one.
    place: *mut u8,
    may_borrow: bool,
}

impl Wanted {
    /// Whatever the method returns, even if it borrows from the receiver.
    pub(super) const ANYTHING: Self = Self { ty: None, place: ptr::null_mut(), may_borrow: true };

    pub(super) const fn owned(ty: Option<&'static Type>) -> Self {
        Self { ty, place: ptr::null_mut(), may_borrow: false }
    }

    /// # Safety
    /// `place` has room for a `ty` for as long as this value or a result made from it is in use,
    /// and no two such results are live at once.
    #[inline]
    pub(super) unsafe fn in_place(ty: &'static Type, place: *mut u8) -> Self {
        Self { ty: Some(ty), place, may_borrow: true }
    }

    #[inline]
    pub(super) fn borrows(self) -> bool {
        self.ty.is_some_and(Type::borrows)
    }

    #[inline]
    pub(super) fn forbid_borrowing(&mut self) {
        self.may_borrow = false;
    }

    /// Uninitialised room for a result of the type `ty`.
    #[inline]
    pub(super) fn room<'a>(self, ty: &'static Type) -> Argument<'a> {
        if self.ty == Some(ty) && !self.place.is_null() {
            // SAFETY: the contract of `in_place`.
            unsafe { Argument::vacant_at(ty, self.place) }
        } else {
            Argument::vacant(ty)
        }
    }

    /// Whether a result of the type `declared` can become the wanted one.
    #[inline]
    fn could_take(self, declared: &'static Type) -> bool {
        self.ty.is_none_or(|wanted| {
            let objects = || wanted.handle().zip(declared.handle());
            wanted == declared
                || wanted.is::<()>()
                || objects().is_some_and(|(wanted, declared)| wanted.owned || !declared.owned)
        })
    }

    /// Makes `result` the wanted type.
    #[inline]
    pub(super) fn convert<'a>(self, result: Argument<'a>) -> Result<Argument<'a>, Cause> {
        match self.ty {
            Some(wanted) if wanted != result.ty() => self.convert_to(wanted, result),
            _ => Ok(result),
        }
    }

    fn convert_to<'a>(
        self,
        wanted: &'static Type,
        result: Argument<'a>,
    ) -> Result<Argument<'a>, Cause> {
        if wanted.is::<()>() {
            return Ok(Argument::new(()));
        }
        let (Some(handle), true) = (wanted.handle(), self.could_take(result.ty())) else {
            return Err(Cause::WrongResult { wanted, found: result.ty() });
        };
        let object = result.object().flatten();
        check_object(object, wanted, handle, None)?;
        // SAFETY: the object was just checked. If the wanted type borrows, so did the result, and
        // from the same receiver.
        Ok(unsafe { Argument::handle(wanted, object) })
    }
}

/// Whether a value of the type `sent` is, bit for bit, a value of the parameter `declared`.
#[inline]
fn is_instance(sent: &Type, declared: &Type) -> bool {
    // A parameter takes any lifetime, and so takes `'static`.
    sent.id == declared.id || sent.id == declared.erased
}

/// Whether code that was compiled for `declared` can be called natively with `sent`.
#[inline]
pub(super) fn passes_as_is(sent: &Signature, declared: &Signature) -> bool {
    sent == declared || upcasts(sent, declared)
}

fn upcasts(sent: &Signature, declared: &Signature) -> bool {
    let is_subtype = |from: &'static Type, to: &'static Type| {
        from.handle().zip(to.handle()).is_some_and(|(from, to)| from.is_subtype_of(to))
    };
    let mut parameters = sent.parameters().iter().zip(declared.parameters());
    !(sent.is_linked() || declared.is_linked())
        && sent.parameters().len() == declared.parameters().len()
        && parameters.all(|(from, to)| is_instance(from, to) || is_subtype(from, to))
        && (sent.result() == declared.result() || is_subtype(declared.result(), sent.result()))
}

/// Checks `object` against the type `declared`. `index` is the argument's, or `None` for a result.
pub(super) fn check_object(
    object: Option<&Object>,
    declared: &'static Type,
    handle: &HandleType,
    index: Option<usize>,
) -> Result<(), Cause> {
    match object {
        Some(object) if object.is_attached() && (handle.accepts)(object) => Ok(()),
        Some(object) if !object.is_attached() => Err(Cause::Detached),
        None if handle.optional => Ok(()),
        _ => Err(Cause::WrongObject { index, declared, found: object.map(Object::class) }),
    }
}

/// Has `callee` run with the request's arguments in a frame of the `declared` signature.
///
/// # Safety
/// `callee` consumes the frame's arguments, and fills in its result if it succeeds. If the request
/// lets the result borrow, the receiver lives for `'t`.
#[inline]
pub(super) unsafe fn call<'t>(
    request: &mut Request<'_, '_>,
    target: Target<'_>,
    declared: &'static Signature,
    callee: impl FnOnce(Frame<'_>) -> Result<(), SendError>,
) -> Result<Argument<'t>, SendError> {
    let selector = request.selector;
    let fail = |cause| SendError::new(target, selector, cause);
    let mut converted = Converted::new();
    check(request, declared, &mut converted).map_err(fail)?;

    let mut pointers = SmallVec::<[*mut u8; 8]>::new();
    let mut substitutes = converted.iter_mut().peekable();
    for (index, argument) in request.arguments.iter_mut().enumerate() {
        let substitute = substitutes.next_if(|(at, _)| *at == index);
        pointers.push(substitute.map_or(argument, |(_, substitute)| substitute).pass());
    }
    let mut result = request.wanted.room(declared.result());
    callee(Frame { arguments: &pointers, result: result.as_mut_ptr() })?;
    // SAFETY: the callee succeeded.
    unsafe { result.assume_filled() };
    request.wanted.convert(result).map_err(fail)
}

/// Objects that stand in for arguments of another handle type, by index.
type Converted<'a> = SmallVec<[(usize, Argument<'a>); 2]>;

#[inline]
fn check(
    request: &Request<'_, '_>,
    declared: &'static Signature,
    converted: &mut Converted<'_>,
) -> Result<(), Cause> {
    let mismatch = || Cause::Mismatch {
        declared,
        arguments: request.arguments.iter().map(Argument::ty).collect(),
        result: request.wanted.ty,
    };
    let linked = declared.is_linked() || request.signature.is_some_and(Signature::is_linked);
    if (linked && request.signature != Some(declared))
        || request.arguments.len() != declared.parameters().len()
        || !request.wanted.could_take(declared.result())
    {
        return Err(mismatch());
    }
    if !request.wanted.may_borrow && request.wanted.ty.unwrap_or(declared.result()).borrows() {
        return Err(Cause::BorrowedResult);
    }
    for (index, (argument, &parameter)) in
        request.arguments.iter().zip(declared.parameters()).enumerate()
    {
        if !argument.is_available() {
            return Err(Cause::Consumed { index });
        }
        if !is_instance(argument.ty(), parameter) {
            let (object, handle) =
                argument.object().zip(parameter.handle()).ok_or_else(mismatch)?;
            check_object(object, parameter, handle, Some(index))?;
            // SAFETY: the object was just checked, and `argument` keeps it alive during the call.
            converted.push((index, unsafe { Argument::handle(parameter, object) }));
        }
    }
    Ok(())
}
