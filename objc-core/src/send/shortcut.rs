//! The two commonest adaptations, planned once for a route: discarding a small result, and checking
//! the class of an object that is already in the right kind of handle.
//!
//! A plan is a fact about two signatures, so it never goes stale. It applies while the isa has
//! cached code for the method's key. Whatever it cannot do, or finds wrong, is left untouched for
//! [`adapt`](super::adapt), which also reports the errors.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use super::adapt::{check_object, is_instance};
use super::fast::Target;
use crate::class::handle_type::HandleType;
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::types::abi::Frame;
use crate::types::signature::{Key, Signature};

/// Room for a result that is discarded.
type Scratch = MaybeUninit<[u128; 4]>;

pub(super) struct Shortcut {
    method: &'static Key,
    /// The arguments to check, by index, with the handle type that the method declares.
    objects: Box<[(usize, &'static HandleType)]>,
    discards: bool,
}

impl Shortcut {
    pub(super) fn plan(sent: &Signature, method: &'static Key) -> Option<Self> {
        let declared = method.signature;
        let discards = sent.result() != declared.result();
        let room = declared.result().layout;
        let fits = room.size() <= size_of::<Scratch>() && room.align() <= align_of::<Scratch>();
        if sent.is_linked()
            || declared.is_linked()
            || sent.parameters().len() != declared.parameters().len()
            || (discards && !(sent.result().is::<()>() && fits))
        {
            return None;
        }
        let pairs = sent.parameters().iter().zip(declared.parameters()).enumerate();
        let objects =
            pairs.filter(|(_, (from, to))| !is_instance(from, to)).map(|(index, (from, to))| {
                let (from, to) = from.handle().zip(to.handle())?;
                // A test by protocol may run user code, which must not unwind past an unowned frame.
                (from.owned == to.owned && to.tests_class_only()).then_some((index, to))
            });
        Some(Self { method, objects: objects.collect::<Option<_>>()?, discards })
    }

    /// Calls the method and returns true, or does nothing and returns false.
    ///
    /// # Safety
    /// `frame` has the signature that this was planned for.
    #[inline]
    pub(super) unsafe fn take(&self, target: Target<'_>, frame: Frame<'_>) -> bool {
        let declared = self.method.signature;
        let is_right = |&(index, handle): &(usize, &HandleType)| {
            // SAFETY: the plan found a handle at this index.
            let object =
                unsafe { frame.arguments(declared)[index].cast::<*const Object>().read().as_ref() };
            check_object(object, declared.parameters()[index], handle, None).is_ok()
        };
        let code = target.isa.codes.get(self.method.address());
        let Some(code) = code.filter(|_| self.objects.iter().all(is_right)) else { return false };

        let mut scratch = Scratch::uninit();
        let result = if self.discards { scratch.as_mut_ptr().cast() } else { frame.result };
        // SAFETY: the code takes the method's signature. Each argument is of its type, or is a
        // checked handle with the same bits and ownership, and there is room for the result.
        unsafe {
            frame.with_result(result).apply(declared, code, whole(target.receiver).cast());
            if let Some(drop) = declared.result().drop.filter(|_| self.discards) {
                drop(result);
            }
        }
        true
    }
}
