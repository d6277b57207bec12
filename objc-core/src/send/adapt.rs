//! Matching what was sent to what a method declares.
//!
//! Nothing is coerced, with two exceptions: an object passes wherever its class is a kind of the
//! declared one, and asking for `()` discards any result. Everything that can be checked before the
//! body runs is.

use super::argument::Argument;
use super::error::{Cause, SendError};
use super::fast::Target;
use super::request::Request;
use crate::class::handle_type::HandleType;
use crate::object::header::Object;
use crate::types::signature::Signature;
use crate::types::ty::Type;

/// Whether a result of the type `declared` can become a `wanted`.
#[inline]
pub(super) fn could_become(declared: &'static Type, wanted: &'static Type) -> bool {
    let objects = || wanted.handle().zip(declared.handle());
    wanted == declared
        || wanted.is::<()>()
        || objects().is_some_and(|(wanted, declared)| wanted.owned || !declared.owned)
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

/// Whether two signatures that differ may be compared type by type.
pub(super) fn lines_up(sent: &Signature, declared: &Signature) -> bool {
    !(sent.is_linked() || declared.is_linked())
        && sent.parameters().len() == declared.parameters().len()
}

fn upcasts(sent: &Signature, declared: &Signature) -> bool {
    let is_subtype = |from: &'static Type, to: &'static Type| {
        from.handle().zip(to.handle()).is_some_and(|(from, to)| from.is_subtype_of(to))
    };
    let mut parameters = sent.parameters().iter().zip(declared.parameters());
    lines_up(sent, declared)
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
        Some(object) if object.is_allocated() && (handle.accepts)(object) => Ok(()),
        Some(object) if !object.is_allocated() => Err(Cause::Detached),
        None if handle.optional => Ok(()),
        _ => Err(Cause::WrongObject { index, declared, found: object.map(Object::class) }),
    }
}

impl Request<'_, '_, '_> {
    /// Returns a bit for each argument that is an object of the right class, and needs another handle.
    #[inline]
    pub(super) fn check(
        &self,
        target: Target<'_>,
        declared: &'static Signature,
    ) -> Result<u64, SendError> {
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
                // One `Id` is moved as another, so that the method has the sender's own handle.
                let is_moved = handle.owned && !argument.ty().borrows();
                substituted |= u64::from(!is_moved) << index;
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
