//! Carrying out an [`Adapter`]'s plan: checking objects, and casting or discarding the result.
#![allow(unsafe_code)]

use std::ptr;

use super::error::{Cause, SendError};
use crate::class::adapter::{Adapter, Cast, ResultPlan};
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::types::abi::Frame;
use crate::value::argument::Argument;

impl Cast {
    /// The object in `place`, whose pointer from now on reaches all of it, as a subclass's must.
    ///
    /// # Safety
    /// `place` holds a handle that lives for `'a`, and may be written.
    #[inline(always)]
    unsafe fn object<'a>(place: *mut u8) -> Option<&'a Object> {
        let place = place.cast::<*const Object>();
        // SAFETY: a handle is one pointer, null or to a live object, and its address stays the same.
        unsafe {
            let object = place.read().as_ref();
            place.write(object.map_or(ptr::null(), whole));
            object
        }
    }

    /// Checks the object in `place`. `index` is the argument's, or `None` for a result. A test by
    /// protocol may run user code.
    ///
    /// # Safety
    /// `place` holds a live handle of the type that was planned for, and may be written.
    #[inline(always)]
    pub(super) unsafe fn check(&self, place: *mut u8, index: Option<usize>) -> Result<(), Cause> {
        // SAFETY: the place holds a live handle.
        let object = unsafe { Self::object(place) };
        match object {
            _ if self.handle.can_hold(object) => Ok(()),
            Some(object) if !object.is_allocated() => Err(Cause::Detached),
            Some(object) if !object.is_on_this_thread() => {
                Err(Cause::ObjectOfOtherThread { index })
            }
            _ => Err(Cause::WrongObject {
                index,
                declared: self.to,
                found: object.map(Object::class),
            }),
        }
    }

    /// Adds the strong count that the new handle needs, if it needs one.
    ///
    /// # Safety
    /// `place` holds a live handle that has passed the check.
    #[inline(always)]
    pub(super) unsafe fn retain(&self, place: *mut u8) {
        if self.retains
            // SAFETY: the place holds a live handle.
            && let Some(object) = unsafe { Self::object(place) }
        {
            self.handle.retain(object);
        }
    }
}

impl Adapter {
    /// The quick part of [`check_arguments`](Self::check_arguments): false may be a wrong answer.
    ///
    /// # Safety
    /// `places` lead to live arguments of the types that were planned for, and may be written.
    #[inline(always)]
    pub(super) unsafe fn arguments_surely_pass(&self, places: &[*mut u8]) -> bool {
        self.casts.iter().all(|(index, cast)| {
            // SAFETY: the plan found a handle at this index.
            let object = places.get(*index).and_then(|&place| unsafe { Cast::object(place) });
            object.zip(cast.class).is_some_and(|(object, class)| object.table().is_kind_of(class))
        })
    }

    /// Checks the object in each argument that needs a cast. No argument changes its owner.
    ///
    /// # Safety
    /// `place_of` leads to live arguments of the types that were planned for, which may be written.
    #[inline(always)]
    pub(super) unsafe fn check_arguments(
        &self,
        mut place_of: impl FnMut(usize) -> *mut u8,
    ) -> Result<(), Cause> {
        for &(index, ref cast) in &self.casts {
            // SAFETY: the plan found a handle of the cast's type at this index.
            unsafe { cast.check(place_of(index), Some(index)) }?;
        }
        Ok(())
    }

    /// Has `callee` run with the declared signature, and leaves the result that the sender wants.
    ///
    /// # Safety
    /// `frame` has the types that were planned for, and its arguments have been checked. They are
    /// consumed, but for those that the plan leaves with the sender. `callee` consumes the arguments
    /// of a frame with the declared signature, and leaves a result there if it succeeds.
    #[inline(always)]
    pub(super) unsafe fn call(
        &self,
        frame: Frame<'_>,
        callee: impl FnOnce(Frame<'_>) -> Result<(), SendError>,
        fail: impl FnOnce(Cause) -> SendError,
    ) -> Result<(), SendError> {
        for &(index, ref cast) in &self.casts {
            // SAFETY: the frame has as many arguments as were declared, with a checked handle here.
            unsafe { cast.retain(frame.arguments(self.declared)[index]) };
        }
        let declared = self.declared.result();
        let mut found = match self.result {
            ResultPlan::Returned => return callee(frame),
            ResultPlan::Discarded => Argument::vacant(declared),
            // SAFETY: one handle fits the room for another.
            ResultPlan::Cast(_) => unsafe { Argument::vacant_at(declared, frame.result) },
        };
        callee(frame.with_result(found.as_mut_ptr()))?;
        // SAFETY: the callee has succeeded.
        unsafe { found.assume_filled() };
        if let ResultPlan::Cast(cast) = &self.result {
            // SAFETY: the frame's result is a live handle of the declared type.
            unsafe {
                cast.check(frame.result, None).map_err(fail)?;
                cast.retain(frame.result);
            }
            if !cast.keeps_old {
                found.give_away();
            }
        }
        Ok(())
    }
}
