//! Changing classes while they are in use.
//!
//! Every change checks first and writes second, under the runtime lock, so one that is refused
//! changes nothing.

pub(crate) mod around;
pub(crate) mod builder;
pub(crate) mod closure;
pub(crate) mod dynamic;
pub(crate) mod install;
pub(crate) mod intercept;
pub(crate) mod method;
mod own_method;
pub(crate) mod patch;
mod set_class;
