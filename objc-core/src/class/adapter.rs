//! [`Adapter`]: the plan for passing a message to a method whose types are not quite the same.
//!
//! Nothing is coerced, with two exceptions: an object passes wherever its class is a kind of the
//! declared one, and asking for `()` discards any result. Every kind of send plans here, so each
//! accepts the same messages. `send::adapt` carries a plan out.

use smallvec::SmallVec;

use super::Class;
use super::handle_type::HandleType;
use crate::types::signature::Signature;
use crate::types::ty::Type;

pub(crate) struct Adapter {
    /// The method's signature.
    pub(crate) declared: &'static Signature,
    /// The arguments that need a cast, each with its index.
    pub(crate) casts: SmallVec<(usize, Cast), 1>,
    /// A bit for each argument that the sender still owns during the call, and must drop.
    pub(crate) left_with_sender: u64,
    pub(crate) result: ResultPlan,
    pub(crate) work: Work,
}

/// What becomes of the method's result.
#[derive(Clone, Copy)]
pub(crate) enum ResultPlan {
    Returned,
    Discarded,
    Cast(Cast),
}

/// How much a plan asks for. The lighter kinds are carried out with the arguments in registers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Work {
    /// The method can be called with the message as it is.
    Nothing,
    /// The classes of some arguments must be checked, and that is all.
    CheckArguments,
    /// The arguments have exactly the declared types, and the result is discarded.
    DiscardResult,
    Other,
}

/// A change from one handle type to another, after a check of the object. The pointer stays the same.
#[derive(Clone, Copy)]
pub(crate) struct Cast {
    pub(crate) to: &'static Type,
    pub(crate) handle: &'static HandleType,
    /// A class whose instances are sure to pass the check.
    pub(crate) class: Option<Class>,
    /// Whether the new handle needs a strong count of its own.
    pub(crate) retains: bool,
    /// Whether the old handle keeps a strong count, and so must be dropped.
    pub(crate) keeps_old: bool,
}

/// How a value of one type becomes another.
enum Conversion {
    /// It has that type, lifetimes aside.
    Same,
    /// It is a handle that is, bit for bit, one of the other type too.
    Upcast,
    Cast(Cast),
}

impl Conversion {
    /// For two types that differ.
    fn between_handles(from: &'static Type, to: &'static Type) -> Option<Self> {
        let (old, new) = (from.handle()?, to.handle()?);
        if old.is_subtype_of(new) {
            return Some(Self::Upcast);
        }
        // One `Id` is moved as another, so that the method has the sender's own handle.
        let is_moved = old.shares_counts_with(new);
        Some(Self::Cast(Cast {
            to,
            handle: new,
            class: new.class().filter(|_| !new.is_local),
            retains: new.owned && !is_moved,
            keeps_old: old.owned && !is_moved,
        }))
    }

    #[inline]
    fn of_argument(sent: &'static Type, declared: &'static Type) -> Option<Self> {
        // A parameter takes any lifetime, and so takes `'static`.
        if sent.id == declared.id || sent.id == declared.erased {
            Some(Self::Same)
        } else {
            Self::between_handles(sent, declared)
        }
    }
}

impl ResultPlan {
    /// `None` if a `found` cannot become a `wanted`.
    #[inline]
    pub(crate) fn new(found: &'static Type, wanted: &'static Type) -> Option<Self> {
        if wanted == found {
            return Some(Self::Returned);
        }
        if wanted.is::<()>() {
            return Some(Self::Discarded);
        }
        match Conversion::between_handles(found, wanted)? {
            Conversion::Same | Conversion::Upcast => Some(Self::Returned),
            // Nothing would keep the object alive for a reference.
            Conversion::Cast(cast) if !cast.handle.owned && cast.keeps_old => None,
            Conversion::Cast(cast) => Some(Self::Cast(cast)),
        }
    }
}

impl Adapter {
    /// The plan for a message whose whole signature is known; `None` if the method cannot take it.
    pub(crate) fn between(sent: &Signature, declared: &'static Signature) -> Option<Self> {
        if sent == declared {
            Some(Self::nothing(declared))
        } else if sent.is_linked() {
            None
        } else {
            Self::plan(sent.parameters().iter().copied(), Some(sent.result()), declared)
        }
    }

    /// Whether code that was compiled for `declared` can be called natively with `sent`.
    #[inline]
    pub(crate) fn is_needless(sent: &Signature, declared: &'static Signature) -> bool {
        sent == declared || Self::between(sent, declared).is_some_and(|it| it.work == Work::Nothing)
    }

    #[inline]
    fn nothing(declared: &'static Signature) -> Self {
        let (casts, result) = (SmallVec::new(), ResultPlan::Returned);
        Self { declared, casts, left_with_sender: 0, result, work: Work::Nothing }
    }

    /// Whether a [`plan`](Self::plan) would have nothing to do, because no type differs.
    #[inline(always)]
    pub(crate) fn are_exact(
        arguments: impl ExactSizeIterator<Item = &'static Type>,
        wanted: Option<&'static Type>,
        declared: &'static Signature,
    ) -> bool {
        !declared.is_linked()
            && wanted.is_none_or(|wanted| wanted == declared.result())
            && arguments.len() == declared.parameters().len()
            && arguments.zip(declared.parameters()).all(|(sent, &parameter)| sent == parameter)
    }

    /// The plan for arguments whose lifetimes are each their own. With no `wanted` type, the sender
    /// takes whatever the method returns.
    pub(crate) fn plan(
        arguments: impl ExactSizeIterator<Item = &'static Type>,
        wanted: Option<&'static Type>,
        declared: &'static Signature,
    ) -> Option<Self> {
        if declared.is_linked() || arguments.len() != declared.parameters().len() {
            return None;
        }
        let mut adapter = Self::nothing(declared);
        if let Some(wanted) = wanted {
            adapter.result = ResultPlan::new(declared.result(), wanted)?;
        }
        let mut has_same_arguments = true;
        for (index, (sent, parameter)) in arguments.zip(declared.parameters()).enumerate() {
            match Conversion::of_argument(sent, parameter)? {
                Conversion::Same => continue,
                Conversion::Upcast => {}
                Conversion::Cast(cast) => {
                    adapter.left_with_sender |= u64::from(cast.keeps_old) << index;
                    adapter.casts.push((index, cast));
                }
            }
            has_same_arguments = false;
        }
        let recounts = adapter.casts.iter().any(|(_, cast)| cast.retains || cast.keeps_old);
        adapter.work = match adapter.result {
            ResultPlan::Returned if adapter.casts.is_empty() => Work::Nothing,
            ResultPlan::Returned if !recounts => Work::CheckArguments,
            ResultPlan::Discarded if has_same_arguments => Work::DiscardResult,
            _ => Work::Other,
        };
        Some(adapter)
    }
}
