//! Why a patch was not applied.

use std::fmt;

use crate::class::error::ClassError;
use crate::class::refusal::MethodError;

/// A [`Patch`](crate::Patch) did not fit. Nothing has changed, and an earlier patch with its name is
/// still applied.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
pub struct PatchError {
    pub(super) patch: &'static str,
    pub(super) problems: Vec<PatchProblem>,
}

impl PatchError {
    /// The name of the patch.
    pub fn patch(&self) -> &'static str {
        self.patch
    }

    /// Everything that did not fit.
    pub fn problems(&self) -> &[PatchProblem] {
        &self.problems
    }
}

impl fmt::Display for PatchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the patch `{}` was not applied:", self.patch.escape_debug())?;
        self.problems.iter().try_for_each(|problem| write!(f, "\n  - {problem}"))
    }
}

/// One cause of a [`PatchError`].
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PatchProblem {
    /// The name is blank or has control characters.
    #[error("a patch needs a name that is not blank and has no control characters")]
    InvalidName,

    /// A method cannot be changed in that way.
    #[error(transparent)]
    Method(MethodError),

    /// A class cannot be defined.
    #[error(transparent)]
    Class(ClassError),

    /// Each of these patches would have to come after itself.
    #[error("the order of `{}` is a cycle; remove one `after` or `before`", patches.join("`, `"))]
    Cycle {
        /// The patches in the cycle, by name.
        patches: Vec<&'static str>,
    },
}

debug_as_display!(PatchError, PatchProblem);
