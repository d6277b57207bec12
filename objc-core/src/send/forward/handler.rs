//! The last stage of forwarding: the receiver's `forward_invocation`, called its *handler*.
#![allow(unsafe_code)]

use crate::class::adapter::ResultPlan;
use crate::object::header::Object;
use crate::send::destination::Destination;
use crate::send::error::{Cause, SendError};
use crate::send::invocation::Invocation;
use crate::types::selector::Sel;
use crate::types::ty::Type;
use crate::value::argument::Argument;

/// An invocation with no arguments yet, whose result goes straight to the sender's `room`.
///
/// # Safety
/// `room` stays in place until the invocation is dropped, and is used only by [`run`] meanwhile.
#[inline(always)]
pub(in crate::send) unsafe fn invocation_for<'a>(
    receiver: &'a Object,
    selector: Sel,
    wanted: Option<&'static Type>,
    room: &mut Argument<'_>,
) -> Invocation<'a> {
    // With the wanted type from the start, nothing that follows frees or moves the room.
    room.make_room(wanted.unwrap_or(Type::of::<()>()));
    // SAFETY: the room is vacant, has this type, and is left alone while the handler runs.
    let result = unsafe { Argument::vacant_at(room.ty(), room.as_mut_ptr()) };
    Invocation::forwarded(receiver, selector, result, wanted)
}

/// Runs the handler, and moves its result to `room` as the type that the sender wants.
///
/// # Safety
/// The invocation is from [`invocation_for`] with this room, and the wanted type does not borrow.
#[inline(always)]
pub(in crate::send) unsafe fn run(
    here: Destination<'_>,
    invocation: &mut Invocation<'_>,
    room: *mut Argument<'_>,
) -> Result<(), SendError> {
    // The handler may change the invocation's selector, or swap in another invocation.
    let (selector, wanted) = (invocation.selector(), invocation.result_type());
    let fail = |cause| SendError::new(here, selector, cause);
    Destination::of(here.receiver()).forward_invocation(invocation);
    if let Some(error) = invocation.error.take() {
        return Err(error.attributed_to(here, selector));
    }

    let found = &mut invocation.result;
    // SAFETY: the handler is done with the room. A result that is already there is not read again.
    let room = unsafe { &mut *room };
    match wanted {
        Some(wanted) if !found.is_live() && !wanted.is::<()>() => {
            return Err(fail(Cause::NoResult { wanted }));
        }
        _ if !found.is_live() => room.put(()),
        Some(wanted) if wanted != found.ty() => {
            // SAFETY: the result is live, and the wanted type does not borrow.
            unsafe { convert(found, wanted, room) }.map_err(fail)?;
        }
        // SAFETY: the result is live, an invocation's result never borrows, and the room is vacant.
        _ => unsafe { room.fill_from(found) },
    }
    Ok(())
}

/// Fills the vacant `room` with a `wanted` that is made from `found`, which has another type.
///
/// # Safety
/// `found` is live, and `wanted` does not borrow.
unsafe fn convert(
    found: &mut Argument<'_>,
    wanted: &'static Type,
    room: &mut Argument<'_>,
) -> Result<(), Cause> {
    let plan = ResultPlan::new(found.ty(), wanted);
    let is_moved = match plan.ok_or(Cause::WrongResult { wanted, found: found.ty() })? {
        ResultPlan::Discarded => {
            room.put(());
            return Ok(());
        }
        ResultPlan::Returned => true,
        ResultPlan::Cast(cast) => {
            // SAFETY: the place holds a live handle of the type that the cast is from.
            unsafe {
                cast.check(found.as_mut_ptr(), None)?;
                cast.retain(found.as_mut_ptr());
            }
            !cast.keeps_old
        }
    };
    room.make_room(wanted);
    // SAFETY: both types are handles, and so one pointer. It suits the wanted type by the plan, and
    // has the strong count that was just added or that `found` gives up below.
    unsafe { room.fill(found.as_mut_ptr().cast::<*const Object>().read()) };
    if is_moved {
        found.give_away();
    }
    Ok(())
}
