//! Matching what was sent to what a method declares.
//!
//! Nothing is coerced, with two exceptions: an object passes wherever its class is a kind of the
//! declared one, and asking for `()` discards any result. Everything that can be checked before the
//! body runs is.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::{ptr, slice};

use super::argument::{Argument, handle_bits};
use super::deliver::Request;
use super::error::{Cause, SendError};
use super::fast::Target;
use crate::limits::MAX_ARGUMENTS;
use crate::object::handle_type::HandleType;
use crate::object::header::Object;
use crate::types::abi::Frame;
use crate::types::signature::Signature;
use crate::types::ty::Type;

/// Whether a result of the type `declared` can become a `wanted`.
#[inline]
fn could_become(declared: &'static Type, wanted: &'static Type) -> bool {
    let objects = || wanted.handle().zip(declared.handle());
    wanted == declared
        || wanted.is::<()>()
        || objects().is_some_and(|(wanted, declared)| wanted.owned || !declared.owned)
}

/// Makes `result`, which is vacant, a `wanted` from `found`, which has another type.
///
/// # Safety
/// Whatever `found` borrows lasts for as long as `result` may.
pub(super) unsafe fn convert(
    found: &Argument<'_>,
    wanted: &'static Type,
    result: &mut Argument<'_>,
) -> Result<(), Cause> {
    if wanted.is::<()>() {
        result.put(());
        return Ok(());
    }
    let handle = wanted.handle().filter(|_| could_become(found.ty(), wanted));
    let (handle, object) =
        handle.zip(found.object()).ok_or(Cause::WrongResult { wanted, found: found.ty() })?;
    check_object(object, wanted, handle, None)?;
    result.make_room(wanted);
    // SAFETY: the object was just checked. If the wanted type borrows, so does `found`.
    unsafe { result.fill(handle_bits(object, handle.owned)) };
    Ok(())
}

/// Whether a value of the type `sent` is, bit for bit, a value of the parameter `declared`.
#[inline]
pub(super) fn is_instance(sent: &Type, declared: &Type) -> bool {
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
#[inline]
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

/// A frame in the making.
struct Layout {
    pointers: [MaybeUninit<*mut u8>; MAX_ARGUMENTS],
    /// The handles that stand in for arguments of another handle type.
    substitutes: [MaybeUninit<*const Object>; MAX_ARGUMENTS],
}

impl Layout {
    #[inline]
    fn new() -> Self {
        Self {
            pointers: [const { MaybeUninit::uninit() }; _],
            substitutes: [const { MaybeUninit::uninit() }; _],
        }
    }

    /// # Safety
    /// The first `count` pointers have been written.
    #[inline]
    unsafe fn frame(&self, count: usize, result: &mut Argument<'_>) -> Frame<'_> {
        // SAFETY: as the caller promised.
        let arguments = unsafe { slice::from_raw_parts(self.pointers.as_ptr().cast(), count) };
        Frame { arguments, result: result.as_mut_ptr() }
    }
}

impl Request<'_, '_, '_> {
    /// Has `callee` run with the arguments as they are.
    ///
    /// # Safety
    /// The arguments are available, and they and the wanted result have the types of `callee`, which
    /// consumes the frame's arguments and fills in its result if it succeeds.
    #[inline]
    pub(super) unsafe fn call_as_is(
        &mut self,
        result: &'static Type,
        callee: impl FnOnce(Frame<'_>) -> Result<(), SendError>,
    ) -> Result<(), SendError> {
        let mut layout = Layout::new();
        self.result.make_room(result);
        for (pointer, argument) in layout.pointers.iter_mut().zip(&mut *self.arguments) {
            pointer.write(argument.pass());
        }
        // SAFETY: a signature has no more arguments than there are pointers, and the callee leaves
        // a result if it succeeds.
        unsafe {
            callee(layout.frame(self.arguments.len(), self.result))?;
            self.result.assume_filled();
        }
        Ok(())
    }

    /// Checks the request against `declared`, and has `callee` run with a frame of that signature.
    ///
    /// # Safety
    /// `callee` takes that signature, as in [`call_as_is`](Self::call_as_is). If the result may
    /// borrow, the receiver lives for as long as the result may.
    #[inline]
    pub(super) unsafe fn call_adapted(
        &mut self,
        target: Target<'_>,
        declared: &'static Signature,
        callee: impl FnOnce(Frame<'_>) -> Result<(), SendError>,
    ) -> Result<(), SendError> {
        let substituted = self.check(target, declared)?;
        let mut layout = Layout::new();
        let places = layout.pointers.iter_mut().zip(&mut layout.substitutes);
        for (index, ((pointer, substitute), argument)) in
            places.zip(&mut *self.arguments).enumerate()
        {
            pointer.write(if substituted & (1 << index) == 0 {
                argument.pass()
            } else {
                // SAFETY: `check` found a handle here, which keeps its object alive for the call.
                let object =
                    unsafe { argument.as_mut_ptr().cast::<*const Object>().read().as_ref() };
                ptr::from_mut(
                    substitute.write(handle_bits(object, !declared.parameters()[index].borrows())),
                )
                .cast()
            });
        }

        let count = self.arguments.len();
        // SAFETY: every pointer of the signature has been written, the callee leaves a result if it
        // succeeds, and that borrows from nothing but the receiver.
        unsafe {
            let Some(wanted) = self.wanted.filter(|&wanted| wanted != declared.result()) else {
                self.result.make_room(declared.result());
                callee(layout.frame(count, self.result))?;
                self.result.assume_filled();
                return Ok(());
            };
            let mut found = Argument::vacant(declared.result());
            callee(layout.frame(count, &mut found))?;
            found.assume_filled();
            convert(&found, wanted, self.result)
                .map_err(|cause| SendError::new(target, self.selector, cause))
        }
    }

    /// Returns a bit for each argument that is an object of the right class in the wrong handle.
    #[inline]
    fn check(&self, target: Target<'_>, declared: &'static Signature) -> Result<u64, SendError> {
        let fail = |cause| SendError::new(target, self.selector, cause);
        let sent = self.key.map(|key| key.signature);
        let linked = declared.is_linked() || sent.is_some_and(Signature::is_linked);
        if (linked && sent != Some(declared))
            || self.arguments.len() != declared.parameters().len()
            || !self.wanted.is_none_or(|wanted| could_become(declared.result(), wanted))
        {
            return Err(self.mismatch(target, declared));
        }
        if !self.may_borrow && self.wanted.unwrap_or(declared.result()).borrows() {
            return Err(fail(Cause::BorrowedResult));
        }
        let mut substituted = 0;
        for (index, (argument, &parameter)) in
            self.arguments.iter().zip(declared.parameters()).enumerate()
        {
            if !argument.is_available() {
                return Err(fail(Cause::Consumed { index }));
            }
            if !is_instance(argument.ty(), parameter) {
                let (Some(object), Some(handle)) = (argument.object(), parameter.handle()) else {
                    return Err(self.mismatch(target, declared));
                };
                check_object(object, parameter, handle, Some(index)).map_err(fail)?;
                substituted |= 1 << index;
            }
        }
        Ok(substituted)
    }

    #[cold]
    fn mismatch(&self, target: Target<'_>, declared: &'static Signature) -> SendError {
        // An object that fits is shown as declared, so that it does not look like the mistake.
        let shown = |(index, argument): (usize, &Argument<'_>)| {
            let parameter = declared.parameters().get(index).copied();
            let fits = |parameter: &&'static Type| {
                let handle = parameter.handle().filter(|handle| handle.tests_class_only());
                handle.zip(argument.object()).is_some_and(|(handle, object)| {
                    check_object(object, parameter, handle, None).is_ok()
                })
            };
            parameter.filter(fits).unwrap_or(argument.ty())
        };
        let arguments = self.arguments.iter().enumerate().map(shown).collect();
        SendError::new(
            target,
            self.selector,
            Cause::Mismatch { declared, arguments, result: self.wanted },
        )
    }
}
