//! An [adaptation](super::adapt) that is planned once for a route, so that later sends compare no
//! types: objects pass between handle types, and a small result is discarded.
//!
//! A plan is a fact about two signatures. It applies while the method is plain native code with the
//! signature that was planned for, and then holds that code as [a cache](super::cache) would.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

use smallvec::SmallVec;

use super::adapt::{check_object, could_become, is_instance, lines_up};
use super::argument::{Unclaimed, Unsent, handle_bits, release};
use super::error::{Cause, SendError};
use super::fast::Target;
use crate::class::handle_type::HandleType;
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::object::id::Id;
use crate::sync::table::Word;
use crate::types::abi::{Code, Frame};
use crate::types::selector::Sel;
use crate::types::signature::{Key, Signature};
use crate::types::ty::Type;

/// Room for a result that is discarded.
type Scratch = MaybeUninit<[u128; 4]>;

pub(super) struct Shortcut {
    /// Null while the plan does not apply.
    code: AtomicPtr<()>,
    selector: Sel,
    sent: &'static Signature,
    declared: &'static Signature,
    /// The arguments that are in another handle type than the method declares, by index.
    objects: Box<[(usize, Cast)]>,
    /// Whether any of those changes between an `Id` and a reference.
    recounts: bool,
    result: Outcome,
}

/// What becomes of the method's result.
enum Outcome {
    Returned,
    Discarded,
    Cast(Cast),
}

/// From one handle type to another.
struct Cast {
    to: &'static Type,
    handle: &'static HandleType,
    /// From a reference to an `Id`.
    retains: bool,
    /// From an `Id` to a reference.
    lends: bool,
}

impl Cast {
    fn plan(from: &'static Type, to: &'static Type) -> Option<Self> {
        let (from, handle) = from.handle().zip(to.handle())?;
        let (retains, lends) = (handle.owned && !from.owned, from.owned && !handle.owned);
        Some(Self { to, handle, retains, lends })
    }

    /// Checks the object, and lets its pointer reach all of it. A test by protocol may run user code.
    ///
    /// # Safety
    /// `place` holds a handle that is ours.
    #[inline(always)]
    unsafe fn check(&self, place: *mut u8, index: Option<usize>) -> Result<(), Cause> {
        let place = place.cast::<*const Object>();
        // SAFETY: a handle is one pointer, null or to a live object, and its address stays the same.
        unsafe {
            let object = place.read().as_ref();
            place.write(handle_bits(object, false));
            check_object(object, self.to, self.handle, index)
        }
    }

    /// Adds the strong count that the new handle needs, if it does.
    ///
    /// # Safety
    /// `place` holds a handle that has passed the check.
    #[inline(always)]
    unsafe fn retain(&self, place: *mut u8) {
        let place = place.cast::<*const Object>();
        // SAFETY: as the caller promised.
        unsafe { place.write(handle_bits(place.read().as_ref(), self.retains)) }
    }
}

impl Shortcut {
    pub(super) fn plan(
        selector: Sel,
        sent: &'static Signature,
        declared: &'static Signature,
    ) -> Option<Self> {
        let (found, wanted) = (declared.result(), sent.result());
        if !lines_up(sent, declared) || !could_become(found, wanted) {
            return None;
        }
        let fits = found.layout.size() <= size_of::<Scratch>()
            && found.layout.align() <= align_of::<Scratch>();
        let result = match wanted {
            _ if wanted == found => Outcome::Returned,
            _ if wanted.is::<()>() => fits.then_some(Outcome::Discarded)?,
            _ => Outcome::Cast(Cast::plan(found, wanted)?),
        };
        let pairs = sent.parameters().iter().zip(declared.parameters()).enumerate();
        let objects = (pairs.filter(|(_, (from, to))| !is_instance(from, to)))
            .map(|(index, (from, to))| Some((index, Cast::plan(from, to)?)))
            .collect::<Option<Box<[_]>>>()?;
        let recounts = objects.iter().any(|(_, cast)| cast.retains || cast.lends);
        Some(Self {
            code: AtomicPtr::default(),
            selector,
            sent,
            declared,
            objects,
            recounts,
            result,
        })
    }

    /// Notes the selector's method, by its key, if that is now plain native code. Called under the
    /// runtime lock.
    pub(super) fn follow(&self, method: Option<(&Key, Code)>) {
        let code = method.filter(|(key, _)| key.signature == self.declared);
        let raw = code.map_or(ptr::null_mut(), |(_, code)| code.into_raw().as_ptr());
        self.code.store(raw, Release);
    }

    /// The method's code, if the plan applies.
    #[inline(always)]
    pub(super) fn code(&self) -> Option<Code> {
        Code::new(self.code.load(Acquire))
    }

    /// Calls the method, and leaves the result in `frame`.
    ///
    /// # Safety
    /// `code` is from [`code`](Self::code), in a route of the target's isa. `frame` has the
    /// signature that was sent, and its arguments are consumed whatever happens.
    #[inline(never)]
    pub(super) unsafe fn take(
        &self,
        target: Target<'_>,
        code: Code,
        frame: Frame<'_>,
    ) -> Result<(), SendError> {
        // SAFETY: as the caller promised, and the plan found a handle at each index.
        unsafe {
            for &(index, ref cast) in &self.objects {
                let unsent = Unsent::new(self.sent, frame);
                let place = frame.arguments(self.sent)[index];
                cast.check(place, Some(index)).map_err(|cause| self.fail(target, cause))?;
                unsent.pass();
            }
            if self.recounts {
                self.recount_and_call(target, code, frame)
            } else {
                self.call(target, code, frame)
            }
        }
    }

    /// # Safety
    /// As for [`take`](Self::take), and the objects have been checked.
    #[inline(never)]
    unsafe fn recount_and_call(
        &self,
        target: Target<'_>,
        code: Code,
        frame: Frame<'_>,
    ) -> Result<(), SendError> {
        let mut lent = SmallVec::<Option<Id<Object>>, 4>::new();
        // SAFETY: as the caller promised. The method does not drop a handle that it only borrows.
        unsafe {
            for &(index, ref cast) in &self.objects {
                let place = frame.arguments(self.sent)[index];
                if cast.lends {
                    lent.push(place.cast::<Option<Id<Object>>>().read());
                }
                cast.retain(place);
            }
            self.call(target, code, frame)?;
            release(lent, self.sent, frame);
        }
        Ok(())
    }

    /// # Safety
    /// As for [`take`](Self::take), but the arguments have the types that the method declares.
    #[inline(always)]
    unsafe fn call(
        &self,
        target: Target<'_>,
        code: Code,
        frame: Frame<'_>,
    ) -> Result<(), SendError> {
        let (declared, receiver) = (self.declared, whole(target.receiver).cast());
        // SAFETY: as the caller promised. The result fits the scratch room by the plan, and one
        // handle fits the room for another. A result is never cast from an `Id` to a reference.
        unsafe {
            match &self.result {
                Outcome::Returned => frame.apply(declared, code, receiver),
                Outcome::Discarded => {
                    let mut scratch = Scratch::uninit();
                    let frame = frame.with_result(scratch.as_mut_ptr().cast());
                    frame.apply(declared, code, receiver);
                    drop(Unclaimed::new(declared, frame));
                }
                Outcome::Cast(cast) => {
                    frame.apply(declared, code, receiver);
                    let found = Unclaimed::new(declared, frame);
                    cast.check(frame.result, None).map_err(|cause| self.fail(target, cause))?;
                    cast.retain(found.claim());
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn fail(&self, target: Target<'_>, cause: Cause) -> SendError {
        SendError::new(target, self.selector, cause)
    }
}
