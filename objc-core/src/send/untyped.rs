//! Methods that have no Rust types: their signatures, and sending ordinary types to them.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use smallvec::SmallVec;

use super::error::{Cause, SendError};
use crate::limits::MAX_ARGUMENTS;
use crate::types::abi::Frame;
use crate::types::signature::Signature;
use crate::value::Value;
use crate::value::argument::Argument;

/// A signature with no parameters, and then one with each further parameter that is listed.
macro_rules! signatures {
    ([$($done:expr),*] ($($have:ty,)*)) => {
        [$($done,)* Signature::owned::<($($have,)*), Value>().made_untyped()]
    };
    ([$($done:expr),*] ($($have:ty,)*) $next:ident $($rest:ident)*) => {
        signatures!(
            [$($done,)* Signature::owned::<($($have,)*), Value>().made_untyped()]
            ($($have,)* $next,) $($rest)*
        )
    };
}

// SAFETY: every type in these signatures is `Value`.
static UNTYPED: [Signature; MAX_ARGUMENTS + 1] = unsafe {
    signatures!([] ()
        Value Value Value Value Value Value Value Value Value Value Value Value Value Value Value Value
        Value Value Value Value Value Value Value Value Value Value Value Value Value Value Value Value
    )
};

impl Signature {
    /// The signature of a method that takes `count` [`Value`]s and returns one, and that can be sent
    /// with any types that convert. `None` past [`MAX_ARGUMENTS`].
    ///
    /// ```
    /// use objc_core::Signature;
    /// use objc_core::prelude::*;
    ///
    /// let twice = Imp::dynamic(Signature::untyped(1).unwrap(), |call| {
    ///     Ok((call.arguments()[0].to::<i64>()? * 2).into())
    /// });
    /// Class::of::<Object>().add_method(sel!(twice:), twice)?;
    ///
    /// let object = Id::new(Object::new());
    /// assert_eq!(msg_send![object, twice: 4u8 => f32], 8.0);
    /// assert_eq!(object.call_by_name("twice", &[21.into()])?, 42.into());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn untyped(count: usize) -> Option<&'static Self> {
        UNTYPED.get(count)
    }
}

/// Has `callee` run with copies of `arguments` as values, and converts its result to the type of the
/// vacant `room`.
///
/// # Safety
/// `declared` is untyped, and has as many parameters as there are arguments. `callee` consumes the
/// arguments of a frame with that signature, and leaves a result there if it succeeds.
pub(super) unsafe fn call_untyped(
    declared: &Signature,
    arguments: &[Argument<'_>],
    room: &mut Argument<'_>,
    callee: impl FnOnce(Frame<'_>) -> Result<(), SendError>,
    fail: impl Fn(Cause) -> SendError,
) -> Result<(), SendError> {
    debug_assert!(declared.converts(arguments.len()));
    if room.ty().borrows() {
        return Err(fail(Cause::BorrowedResult));
    }
    let mut values = SmallVec::<Value, 4>::new();
    for (index, argument) in arguments.iter().enumerate() {
        let value = argument.try_to_value();
        values.push(value.map_err(|reason| fail(Cause::unfit(Some(index), reason)))?);
    }
    let (first, count) = (values.as_mut_ptr(), values.len());
    let places: SmallVec<*mut u8, 4> = (0..count).map(|it| first.wrapping_add(it).cast()).collect();
    let mut result = MaybeUninit::<Value>::uninit();
    // SAFETY: the frame has a `Value` for each parameter, which the list gives up, and room for one.
    // That is filled if the callee succeeds.
    let result = unsafe {
        values.set_len(0);
        callee(Frame::new(&places, result.as_mut_ptr().cast()))?;
        result.assume_init()
    };
    result.write_result(room).map_err(|reason| fail(Cause::unfit(None, reason)))
}
